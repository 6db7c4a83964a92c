package keylist

import (
	"crypto/sha1"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/blocked/blocked/internal/keytext"
	"github.com/blocked/blocked/internal/testkit"
)

// A writer puts a key in one syntax. Its noise is lines that give no key.
type writer struct {
	syntax, head string
	forms, noise []string
	o            Options
}

var domainNoise = []string{"", "# a comment", "# 0.0.0.0 off.example", "http://odd.example/line"}

var writers = []writer{
	{"names", "", []string{"%s", "%s.", " %s # why"}, domainNoise, Options{}},
	{"wildcards", "", []string{"*.%s", ".%s", "+.%s"}, domainNoise, Options{}},
	{"hosts", "127.0.0.1 localhost\n", []string{"0.0.0.0 %s", "127.0.0.1\t%s # why", ":: *.%s", "0.0.0.0 %s## why", "0.0.0.0\u00a0%s"}, domainNoise, Options{}},
	{"adblock", "[Adblock Plus 2.0]\n", []string{"||%s^", "||%s^$important", "||%s^$all,important", "||%s^|"},
		[]string{"! c", "@@||ok.example^", "||a.example^$script", "||a.example^$badfilter", "||a.example^$all,domain=b.example", "a.example##.ad", "ad.gif", "-ad-", ".ads.js", "/ad/*", "||a.example/ad"}, Options{}},
	{"dnsmasq", "", []string{"address=/%s/", "address=/%s/#", "address=/.%s/0.0.0.0", "local=/%s/", "server=/%s/ # why"},
		[]string{"# c", "server=/ok.example/#", "server=/ok.example/192.0.2.1", "cache-size=10"}, Options{}},
	{"unbound", "server:\n", []string{`local-zone: "%s." always_null`, "\tlocal-zone: %s static # why", `local-data: "%s A 0.0.0.0"`},
		[]string{"# c", `local-zone: "ok.example" transparent`, ""}, Options{}},
	{"rpz", "$TTL 60\n@ IN SOA localhost. root.localhost. (\n 1 ; serial\n1h\n 2h 3h 4h )\n  IN NS localhost.\n", []string{"%s CNAME .", "*.%s 60 IN CNAME *. ; why", "%s\tA\t0.0.0.0"},
		[]string{"; c", "ok.example CNAME rpz-passthru.", "32.1.2.0.192.rpz-ip CNAME .", "  AAAA ::"}, Options{}},
	{"rpz", "rpz.local. 60 IN SOA localhost. root.localhost. 1 2 3 4 5\nrpz.local. 60 IN NS localhost.\n", []string{"%s.rpz.local. 60 IN CNAME .", "$ORIGIN %s.RPZ.local.\n* CNAME ."}, []string{""}, Options{}},
	{"digests", "", []string{"%x", "%X:12", " %x "}, []string{"", "# c"}, Options{}},
	{"gnu", "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n", []string{"%x  a file", "%x *b (1).txt", `\%x  c\nd`, "%x e"}, []string{"# c"}, Options{}},
	{"bsd", "", []string{"SHA1 (a) = b.txt) = %x", "SHA1(a file)= %x"}, []string{"# c", ""}, Options{}},
	{"", "# a feed\n# n,key\n", []string{"1,%s", `"2","%s"`}, []string{"", ",", "# the end"}, Options{Place: InColumn, Column: "key"}},
	{"", "sep=|\nn|key|more\n", []string{"1|%s|5\" wide", "2|%s|"}, []string{""}, Options{Place: InColumn, Column: "key"}},
	{"", "key\tname\n", []string{"%s\t\"open", "%s\tclosed\"", "%s\t\"a\" b", "%s\tplain"}, []string{""}, Options{Place: InColumn, Column: "key"}},
	{"", "", []string{`{"a":{"b":"%s"}}`, `{"n":1, "a.b": "%s"}`, `{"a":[{"b":["%s"]}]}`}, []string{"", `{"a":null}`}, Options{Place: InField, Field: "a.b"}},
}

var encodings = map[string]func(string) string{
	"LF":       func(s string) string { return s },
	"CRLF":     func(s string) string { return bom + strings.ReplaceAll(s, "\n", "\r\n") },
	"CR":       func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	"unended":  func(s string) string { return strings.TrimSuffix(s, "\n") },
	"gzip":     func(s string) string { return gzipped(s[:len(s)/2]) + gzipped(s[len(s)/2:]) },
	"zstd":     zstded,
	"UTF-16LE": func(s string) string { return inUTF16(bom+strings.ReplaceAll(s, "\n", "\r\n"), binary.LittleEndian) },
	"UTF-16BE": func(s string) string { return inUTF16(bom+s, binary.BigEndian) },
}

func pick(random *rand.Rand, from []string) string { return from[random.IntN(len(from))] }

func (w *writer) write(random *rand.Rand, n int) (list string, keys []string) {
	var b strings.Builder
	b.WriteString(w.head)
	for i := range n {
		key := fmt.Sprintf("%s%d.%s", pick(random, []string{"ads", "x-", "bücher", "a.b"}), i, pick(random, []string{"example", "co.uk", "xn--p1ai"}))
		if strings.Contains(strings.ToLower(w.forms[0]), "%x") {
			sum := sha1.Sum([]byte(key))
			key = string(sum[:])
		}
		keys = append(keys, key)
		fmt.Fprintf(&b, pick(random, w.forms)+"\n", key)
		if i%10 == 9 {
			b.WriteString(pick(random, w.noise) + "\n")
		}
	}
	if w.syntax == "gnu" {
		b.WriteString("-----BEGIN PGP SIGNATURE-----\n\niQIzBAEBCAAdFiEE\n=abcd\n-----END PGP SIGNATURE-----\n")
	}
	return b.String(), keys
}

func TestEverySyntaxGivesItsKeysBack(t *testing.T) {
	for i, w := range writers {
		t.Run(fmt.Sprint(i, w.syntax), func(t *testing.T) {
			for seed, n := range []int{1, 2, 3, 30, 300, testkit.Scaled(20_000)} {
				list, keys := w.write(rand.New(rand.NewPCG(uint64(seed), 13)), n)
				for name, encode := range encodings {
					got := scan(w.o, iotest.HalfReader, encode(list))
					if got.err != nil || !slices.Equal(got.keys, keys) || len(got.Warnings) > 0 && w.syntax != "names" || w.syntax != "" && !slices.Contains(got.Syntaxes, w.syntax) {
						t.Fatalf("%d keys as %s: got %d, %.200q; %s\n%.300s", n, name, len(got.keys), got.keys[:min(len(got.keys), 5)], got.report(), list)
					}
				}
			}
		})
	}
}

func TestEachExampleIsDetectedAndInTheManual(t *testing.T) {
	manual := strings.ReplaceAll(string(testkit.Must(os.ReadFile("../../docs/command.md"))), `\|`, "|")
	for _, s := range Syntaxes {
		list := s.Example + "\n" + strings.ReplaceAll(s.Example, "192", "193") + "\n"
		switch s.Name {
		case "server error":
			list = s.Example
		case "JSON document":
			list = s.Example + "\n{\"id\": 2} ]\n"
		}
		if got := newSample("list", []byte(list), anyEnding).detect().syntax; got != s.Name {
			t.Errorf("%q is taken for %s, not %s", s.Example, got, s.Name)
		}
		if !strings.Contains(manual, "| "+s.Name+" | `"+s.Example+"` |") {
			t.Errorf("docs/command.md has no row for %s", s.Name)
		}
	}
}

func lines(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i)
	}
	return b.String()
}

func TestAStructureIsNeverPassedOverInSilence(t *testing.T) {
	for format, want := range map[string]string{
		"%d a%[1]d.example":                          "--delimiter space --column 2 --no-header --format domains",
		"192.0.2.%d # seen":                          "--delimiter space --column 1 --no-header",
		"  12 word%d":                                "--column 2",
		"u%d@example.com:hunter2":                    "--delimiter : --column 1",
		"%040d:plain":                                "--format hashes",
		"%018d:3":                                    "--format hashes",
		"domain:a%d.example":                         "--column 2 --no-header --format domains",
		"*://*.a%d.example/*":                        `a domain between "*://*." and "/*"`,
		`(^|\.)a%d\.example$`:                        "--column",
		`zone "a%d.example" { type master; };`:       "--column",
		"  - 'a%d.example'":                          "a domain between",
		"address /a%d.example/#":                     "a domain between",
		"0x%040d":                                    `a digest between "0x"`,
		`"id%d"`:                                     "--column 1",
		"10.%d.0.0/16":                               "networks",
		"192.0.2.%d#4#Host#%[1]d":                    "an IP address in disguise, or with other text",
		"Name%d:10.%[1]d.0.0-10.%[1]d.0.9":           "an IP address",
		"a%d[.]example":                              "a domain in disguise",
		"Ann%d <ann@x%[1]d.example>":                 "a domain",
		"'+.a%d.example'\n'b%[1]d.example'":          "a domain",
		"a%d.example b%[1]d.example":                 "as tr can",
		"a%d.example. NS ns.x.example.":              "--column 1",
		"- item%d":                                   "YAML",
		"a%d|b":                                      "this is a table",
		`{"id":%d}`:                                  `--field: "id"`,
		"a%d.example\nb%[1]d.example\n10.0.0.%[1]d":  "--format domains",
		"word%d\nother%[1]d\nlocal=/a%[1]d.example/": "(dnsmasq)",
	} {
		for _, o := range []Options{{}, {Comments: true, Trim: true}} {
			got := scan(o, whole, "# a comment\n"+lines(50, format))
			if report := got.report(); !strings.Contains(report, want) || strings.Contains(report, "--skip-comments") {
				t.Errorf("%s: got %s, want %q", format, report, want)
			}
		}
		list := lines(50, format)
		if got := scan(Options{TypeGiven: true}, whole, list); strings.Join(got.keys, "\n")+"\n" != list || len(got.Warnings) > 0 {
			t.Errorf("%s as lines: %s", format, got.report())
		}
	}
}

func TestPlainListsStayLines(t *testing.T) {
	passwords := "123456\n!qaz2wsx\npa$$word\n||||\n*.*\njohn.doe\n;drop\na,b\n0 0\n[x]\n@@@\nmy pass\nabc##def\n{}\n//\n$ecret\nx=/y/\nletmein\nqwerty\n"
	for _, list := range []string{
		passwords, ".php\n.html\n.tar.gz\n.php.bak\n.min.js\n", lines(50, "user%d@example.com"), lines(50, "https://a.example/page/%d"), lines(50, "https://a%d.example/%[1]d"), lines(50, "192.0.2.%d"),
		lines(50, "2001:db8::%d"), lines(50, "%016d"), lines(50, "user:%d"), lines(50, "./src/f%d.go"), lines(50, "<%d@mail.example>"), lines(50, "A sentence of %d words."),
		lines(50, "00:1b:44:11:3a:%02d"), lines(50, "123e4567-e89b-12d3-a456-4266141740%02d"), lines(50, "word%d") + "a.example\n",
	} {
		if got := scan(Options{}, whole, list); strings.Join(got.keys, "\n")+"\n" != list || len(got.Warnings) > 0 {
			t.Errorf("%.40q: %s", list, got.report())
		}
	}
}

func TestWhatDecides(t *testing.T) {
	fragments, rules := lines(30_000, "/banner/%d/ad"), lines(40_000, "||a%d.example^")
	for name, c := range map[string]struct {
		list, report string
		keys         int
	}{
		"a header":                   {"[Adblock Plus 2.0]\n" + fragments + "banner.gif\n||a.example^\n", "domains", 1},
		"rules further down":         {"! Title: x\n" + fragments + "banner.gif\n" + rules, "domains", 40_000},
		"a few, further down":        {fragments + "||a.example^\n", "--format domains", 30_001},
		"no comment":                 {"! Title: x\n# 0.0.0.0 a.example\n||a.example^\n" + lines(20, "word%d"), "lines", 23},
		"a long comment":             {lines(20_000, "# comment %d") + "0.0.0.0 a.example\n", "domains", 1},
		"words that look like names": {"john.smith\njane.doe\n!secret\n", "if they are keys too, use --format lines", 2},
		"a zone without its name":    {"$TTL 1\n@ SOA a. b. 1 2 3 4 5\na.example.rpz.local. CNAME .\n", "$ORIGIN", 1},
		"a delegation":               {"$TTL 1\na.example. NS b.example.\nb.example. A 192.0.2.1\n", "block no name 1", 1},
		"a few odd lines":            {"<b>\n" + sha + "\nx,y\n" + lines(20, "*.a%d.example"), "domains", 21},
	} {
		if got := scan(Options{}, whole, c.list); len(got.keys) != c.keys || !strings.Contains(got.report(), c.report) {
			t.Errorf("%s: %d keys, %s", name, len(got.keys), got.report())
		}
	}
}

func TestEachPlaceCarriesEachType(t *testing.T) {
	for keys, c := range map[keytext.Type][2]string{keytext.Text: {"*.A ", "*.A "}, keytext.Domain: {" *.a.example.", "a.example"}, keytext.Digest: {strings.ToUpper(sha) + ":2", rawSHA}} {
		for _, place := range []struct {
			o    Options
			list string
		}{{Options{}, "%s\n"}, {Options{Zero: true}, "%s\x00"}, {Options{Place: InColumn, Column: "k"}, "n,k\n1,\"%s\"\n"}, {Options{Place: InField, Field: "k"}, `{"k":"%s"}`}} {
			place.o.Type, place.o.TypeGiven = keys, true
			if got := scan(place.o, whole, fmt.Sprintf(place.list, c[0])); !slices.Equal(got.keys, c[1:]) {
				t.Errorf("%s in %q: got %q, %s", keys, place.list, got.keys, got.report())
			}
		}
	}
}

func TestTables(t *testing.T) {
	column := func(name string) Options { return Options{Place: InColumn, Column: name} }
	plain := Options{Place: InColumn, Column: "1", NoHeader: true}
	for _, c := range []struct {
		o                  Options
		list, report, keys string
	}{
		{column("id"), "id,note\n1,\"a\n2,b\n3,c\"\n4,d\n", "stray quote", "1 4"},
		{column("id"), "id,note\n1,\"a\n" + lines(200, "%d,b") + "3,c\"\n", "list0:2: a quoted cell runs over 202 lines", ""},
		{Options{Place: InColumn, Column: "id", NoQuotes: true}, "id,note\n1,\"a\n2,b\"\n", "[] <nil>", "1 2"},
		{column("id"), "id,note\n1,\"two\nlines\"\n2,b\n", "[] <nil>", "1 2"},
		{column("id"), "id\tnote\n\"1\"\t\"two\nlines\"\n2\t\"a \"\"b\"\"\"\n", "[] <nil>", "1 2"},
		{column("name"), "id\tname\n1\t\"Al\"\n2\t\"Al\" II\n", "start with a quote", `"Al" "Al" II`},
		{column("id"), "id\tname\n" + strings.Repeat("0\tx\n", 300) + "1\t\"a\n2\tb\"\n3\t\"c\n", "[] <nil>", strings.Repeat("0 ", 300) + "1 2 3"},
		{column("id"), "Report\nid,n\n1,2\n3,4\n", `above the header, from "Report"`, "1 3"},
		{column("1"), "ann,,,\nbob,x,y,z\neve,x,y,z\nkim,x,y,z\n", `from "ann,,,"`, "eve kim"},
		{column("1"), "#f00,red\n#0f0,green\n#00f,blue\n", "took", "#0f0 #00f"},
		{column("1"), "#tag,1\n#other,2\nplain,3\nmore,4\n", "left out 2 comment(s)", "plain more"},
		{plain, "# a feed\n#tag,1\nplain,3\nmore,4\n", "[] <nil>", "#tag plain more"},
		{column("name"), "#hex,name\n#fff,white\nred,red\nblue,blue\n", "[] <nil>", "white red blue"},
		{column("#id"), "#id,n\n1,2\n3,4\n", "[] <nil>", "1 3"},
		{column("host"), "#separator x\n#fields\tts\thost\n#types\ta\tb\n1\ta\n2\tb\n#close\n", "[] <nil>", "a b"},
		{column("id"), "id,n\n1,2\nid,n\n3,4\n", "header rows 2", "1 3"},
		{column("id"), "id,n\n1,a\rb\n2,c\n", "[] <nil>", "1 2"},
		{column("id"), "id,n\r1,\"a\nb\"\r2,c\r", "[] <nil>", "1 2"},
		{column("1"), "a.example,x\nb.example,y\n", "[] <nil>", "a.example b.example"},
		{plain, "a;x\nb;x\nc;x;y\n", "more cells", "a b c"},
		{column("b"), "a;b\n1;x\n2;x;y\n3;z\n", "the row has 3 cells", "x"},
		{Options{Place: InColumn, Column: "2", NoHeader: true, Delimiter: ' '}, "  12 a\n 3\tb  more\n", "[] <nil>", "a b"},
		{column("h"), "h,n\n" + sha + ",1\n", "--format hashes", sha},
		{column("1"), "<html>\n<a,b>\n", "web page", ""},
	} {
		if got := scan(c.o, whole, c.list); strings.Join(got.keys, " ") != c.keys || !strings.Contains(got.report(), c.report) {
			t.Errorf("%.60q: got %.9q, %s", c.list, got.keys, got.report())
		}
	}
}

func TestJSON(t *testing.T) {
	for _, c := range []struct{ field, list, report, keys string }{
		{"id", `{"id":"a\u0031\ud83d\ude00"}` + "\n" + `{"id":12345678901234567890}` + "\n{\"id\":\r true}\n", "[] <nil>", "a1😀 12345678901234567890 true"},
		{"id", "{\"id\":1}\n{}\n{\"id\":null}\n{\"id\":\"\"}\n{\"id\":{}}\n", "without the field 2", "1"},
		{"a.1.b", `{"a":[{"b":"x"},{"b":"y"}]}`, "[] <nil>", "y"},
		{"id", `[{"id":1},{"id":2},{}]`, "without the field 1", "1 2"},
		{"id", "{\"id\":1}\n{\"id\":2}{\"id\":3}\n", "list0:2: the line is not one whole JSON value", "1"},
		{"id", "{\"id\":1}\n{\"id\":2,\"cut", "list0:2", "1"},
		{"id", "[\n  {\"id\": 1},\n  {\"id\": 2}\n]\n", "jq -c", ""},
		{"ID", `{"id":1}`, `their fields are: "id"`, ""},
		{"id", `{"id":[` + strings.Repeat("0,", maxCommas+1) + `0]}`, "million commas", ""},
	} {
		if got := scan(Options{Place: InField, Field: c.field}, whole, c.list); strings.Join(got.keys, " ") != c.keys || !strings.Contains(got.report(), c.report) {
			t.Errorf("%.60q: got %.30q, %s", c.list, got.keys, got.report())
		}
	}
}

func TestRecordsAreWhole(t *testing.T) {
	long := strings.Repeat("a\r", chunkSize) + "\n"
	for _, c := range []struct {
		o    Options
		list string
		keys []string
	}{
		{Options{}, "a\rb\r\n\nc\rd", []string{"a\rb", "", "c\rd"}},
		{Options{}, "a\rb\r", []string{"a", "b"}},
		{Options{}, long, []string{long[:len(long)-2]}},
		{Options{Zero: true}, "a\r\n\x00" + bom + "b\x00", []string{"a\r\n", bom + "b"}},
		{Options{Place: InField, Field: "k"}, "{\"k\":1}\n\nno JSON\n{\"k\":[1,2]}\n", []string{"1"}},
		{Options{Place: InColumn, Column: "k"}, "# c\nn,k\n1,\n2,\"a\nb\"\n\n3\n", []string{"a\nb"}},
	} {
		c.o.Use = Records
		if got := scan(c.o, iotest.HalfReader, c.list); !slices.Equal(got.keys, c.keys) || got.text != c.list {
			t.Errorf("%.40q: got %.40q and %.40q, %s", c.list, got.keys, got.text, got.report())
		}
	}
}

func TestRowsFromASlowPipeAreNotHeldUp(t *testing.T) {
	for _, o := range []Options{{Column: "1", NoHeader: true}, {Column: "1"}, {Column: "id"}} {
		o.Use, o.Place = Records, InColumn
		r, w := io.Pipe()
		go func() { _, _ = io.WriteString(w, "id,n\n1,a\n2,b\n") }()
		lists := testkit.Must(Open(t.Context(), []Source{{Open: func(string) (io.ReadCloser, error) { return r, nil }}}, o))
		// The input ends only once its rows have come through.
		if read, err := Scan(lists, func(*Batch, *bool) {}, func(*Batch, *bool) error { return w.Close() }); err != nil || read.Lines != 3 {
			t.Errorf("%+v: %+v, %v", o, read, err)
		}
	}
}

func FuzzJSON(f *testing.F) {
	o := Options{Place: InField, Field: "a.b", TypeGiven: true}
	fuzzReader(f, o, func(t *testing.T, list string, _ outcome) {
		// Whatever encoding/json writes into the field must come back.
		line := testkit.Must(json.Marshal(map[string]map[string]string{"a": {"b": "<" + list}}))
		if got := scan(o, whole, string(line)); isPlainText(list) && !slices.Equal(got.keys, []string{"<" + list}) {
			t.Errorf("got %q, %v", got.keys, got.err)
		}
	}, `{"a":{"b":"x\u0031"}}`+"\n"+`{"a":[{"b":1},{"b":[true]}],"a.b":null}`)
}

// FuzzRecords shows that dedup is offered every byte of a table, whatever its banner, quotes and delimiter.
func FuzzRecords(f *testing.F) {
	fuzzReader(f, Options{Use: Records, Place: InColumn, Column: "1"}, func(t *testing.T, list string, got outcome) {
		if isPlainText(list) && got.text != list {
			t.Errorf("got %q", got.text)
		}
	}, "sep=|\n# c\n# a|b\n1|\"x\n2|y\"\n", "t\na\tb\n1\t\"c\" d\n2\t3\t4\n")
}

func FuzzZeroEnded(f *testing.F) {
	fuzzReader(f, Options{Zero: true, TypeGiven: true}, func(t *testing.T, list string, got outcome) {
		want := strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
		if isPlainText(strings.ReplaceAll(list, "\x00", " ")) && !slices.Equal(got.keys, want) {
			t.Errorf("got %q, want %q", got.keys, want)
		}
	}, "a\n\x00\x00b\r")
}
