package keylist

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/csv"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/blocked/blocked/internal/keytext"
	"github.com/blocked/blocked/internal/testkit"
)

type outcome struct {
	keys []string
	text string
	Summary
	err error
}

func scan(o Options, wrap func(io.Reader) io.Reader, lists ...string) (out outcome) {
	var sources []Source
	for i, list := range lists {
		sources = append(sources, Source{Name: fmt.Sprint("list", i), Open: func(string) (io.ReadCloser, error) {
			return io.NopCloser(wrap(strings.NewReader(list))), nil
		}})
	}
	var text strings.Builder
	opened, err := Open(context.Background(), sources, o)
	if err != nil {
		return outcome{err: err}
	}
	defer opened.Close()
	out.Summary, out.err = Scan(opened, func(*Batch, *bool) {}, func(b *Batch, _ *bool) error {
		out.keys = append(out.keys, testkit.Strings(b.Keys)...)
		for _, line := range b.Lines {
			text.Write(line.Text)
		}
		return nil
	})
	out.text = text.String()
	return out
}

func whole(r io.Reader) io.Reader { return r }

// report is everything that a user is told.
func (o outcome) report() string { return fmt.Sprintln(o.Format, o.Skipped, o.Warnings, o.err) }

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	testkit.Must(io.WriteString(w, text))
	_ = w.Close()
	return b.String()
}

var encoder = testkit.Must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1)))

func zstded(text string) string { return string(encoder.EncodeAll([]byte(text), nil)) }

func inUTF16(text string, order binary.AppendByteOrder) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		b = order.AppendUint16(b, unit)
	}
	return string(b)
}

const sha = "5baa61e4c9b93f3f0682250b6cf8331b7ee68fd8"

var rawSHA = string(testkit.Must(hex.DecodeString(sha)))

func TestFormats(t *testing.T) {
	email := Options{Place: InColumn, Column: "EMAIL"}
	for _, c := range []struct {
		o            Options
		list, report string
		keys         []string
	}{
		{Options{}, "pass\n#hash\nend \n\n€😀", "--skip-comments", []string{"pass", "#hash", "end ", "€😀"}},
		{Options{}, "one\n two\n", "list0:2) have blanks", []string{"one", " two"}},
		{Options{TypeGiven: true}, "#a\nb \n", "lines [] []", []string{"#a", "b "}},
		{Options{Trim: true, Comments: true}, " #a\n b \n \n", "comments", []string{"b"}},
		{Options{}, "10.0.0.1\n10.0.0.2\n", "lines", []string{"10.0.0.1", "10.0.0.2"}},
		{Options{}, "# c\nA.example.\n b.example # c\nc.example#c\nbücher.example\n", "domains", []string{"A.example", "b.example", "c.example", "bücher.example"}},
		{Options{}, "127.0.0.1 localhost\n::1 ip6-loopback\n0.0.0.0 0.0.0.0\n0.0.0.0\ta.example b.example #c.example\n", "local names 3", []string{"a.example", "b.example"}},
		{Options{}, "[Adblock]\n! c\n||a.example^\n@@||b.example^\n||c.example^$script\n||d.example/x\ne.example##.ad\n||*.f.example^\n||g.example^ ! c\n", "not plain domains 2 list0:6", []string{"a.example", "f.example", "g.example"}},
		{Options{}, "# c\n" + sha + ":3\n" + strings.ToUpper(sha) + " \n", "hashes", []string{rawSHA, rawSHA}},
		{email, "Report\n\nid,Email\n1,a@x\n,\n2,\"b\"\"@x,\"\n3,\n4\n", "empty cells 1 list0:7", []string{"a@x", `b"@x,`}},
		{email, "sep=;\nEmail;;\n\"n\";\" Email \";z\n1,5;a@x;\n2,5;b@x;\n", "csv", []string{"a@x", "b@x"}},
		{email, "id\temail\n1,2\ta@x \n", "--trim", []string{"a@x "}},
		{email, "email,n\na@x,1\nTotal,1\n", "footer", []string{"a@x", "Total"}},
		{email, "email\na@x\n", "csv", []string{"a@x"}},
		{Options{Place: InColumn, Column: "2"}, "A title\nname,city\nAnn,Rome\nBob,Oslo\n", `took "city"`, []string{"Rome", "Oslo"}},
		{Options{Place: InColumn, Column: "2"}, "1,a.example\n2,b.example\n", "csv [] []", []string{"a.example", "b.example"}},
		{Options{Place: InColumn, Column: "1", NoHeader: true}, "Ann,Rome\n", "csv [] []", []string{"Ann"}},
		{Options{Place: InColumn, Column: "h", Type: keytext.Digest}, "h,n\n\"" + sha + "\",\"x\"\n" + sha + ",y\n", "hashes", []string{rawSHA, rawSHA}},
		{Options{Type: keytext.Domain, lenient: true}, " a.example. \n", "domains", []string{"a.example"}},
	} {
		crlf := strings.ReplaceAll(c.list, "\n", "\r\n")
		for form, list := range map[string]string{
			"LF": c.list, "CRLF": crlf, "CR": strings.ReplaceAll(c.list, "\n", "\r"), "unended": strings.TrimSuffix(c.list, "\n"),
			"joined": bom + strings.ReplaceAll(strings.TrimSuffix(c.list, "\n"), "\n", "\n"+bom),
			"gzip":   gzipped(c.list[:4]) + gzipped(c.list[4:]), "zstd": zstded(c.list),
			"UTF-16LE": inUTF16(bom+crlf, binary.LittleEndian), "UTF-16BE": gzipped(inUTF16(bom+c.list, binary.BigEndian)),
			"UTF-16, no mark": inUTF16(c.list, binary.LittleEndian),
		} {
			for _, wrap := range []func(io.Reader) io.Reader{whole, iotest.OneByteReader, iotest.DataErrReader} {
				if got := scan(c.o, wrap, list); got.err != nil || !slices.Equal(got.keys, c.keys) || !strings.Contains(got.report(), c.report) {
					t.Errorf("%q as %s: got %q, %s", c.list, form, got.keys, got.report())
					break
				}
			}
		}
	}
}

func TestErrorsNameTheFileAndLine(t *testing.T) {
	many := strings.Repeat(sha+"\n", 20000)
	for want, c := range map[string]struct {
		o     Options
		lists []string
	}{
		"list1:20001: not a hex digest":          {Options{}, []string{many, many + "oops\n"}},
		"list1:1: a digest of 32 hex digits":     {Options{}, []string{many, sha[:32]}},
		"list0:2: a digest of 32 hex digits":     {Options{Type: keytext.Digest, TypeGiven: true}, []string{sha + "\n" + sha[:32]}},
		"use --sha1":                             {Options{Type: keytext.Digest, TypeGiven: true, Use: Queries}, []string{"#1\n"}},
		"list0:2: the line is longer":            {Options{TypeGiven: true}, []string{"a\n" + strings.Repeat("x", MaxLine+1)}},
		"list0:3: the line is longer":            {Options{}, []string{"a\nb\n" + strings.Repeat("x", MaxLine+chunkSize*2)}},
		"the gzip stream is cut off":             {Options{}, []string{gzipped(many)[:200]}},
		"the zstd stream is cut off":             {Options{}, []string{zstded(many)[:30]}},
		"list0:2: the UTF-16 text has half":      {Options{}, []string{"\xff\xfea\x00\n\x00\x00\xd8b\x00"}},
		"zip archive":                            {Options{}, []string{"PK\x03\x04..."}},
		`--column: 1 "id", 2 "email"`:            {Options{}, []string{"Title\nid;email\n1;a\n2;b\n"}},
		`no column "x"; the columns are: 1 "id"`: {Options{Place: InColumn, Column: "x"}, []string{"id,email\n1,a\n"}},
		"there is no column 3":                   {Options{Place: InColumn, Column: "3"}, []string{"id,email\n1,a\n"}},
		"several columns":                        {Options{Place: InColumn, Column: "a"}, []string{"a,A\n1,2\n"}},
		"list0:4: the row has 3 cells":           {Options{Place: InColumn, Column: "b"}, []string{"a,b\n\"1\n\",2\n1,2,3\n"}},
		"list0:2: a quoted cell is never closed": {Options{Place: InColumn, Column: "a"}, []string{"a,b\n\"1,2\n3,4\n"}},
		"list1: this looks like lines":           {Options{}, []string{"a.example\n", "words\n"}},
	} {
		if got := scan(c.o, whole, c.lists...); got.err == nil || !strings.Contains(got.err.Error(), want) {
			t.Errorf("got %v, want %q", got.err, want)
		}
	}
}

func TestEveryCutOfACompressedStreamIsAnError(t *testing.T) {
	for _, stream := range []string{gzipped("a\nb\n"), zstded("a\nb\n")} {
		for n := 4; n < len(stream); n++ {
			if scan(Options{}, whole, stream[:n]).err == nil {
				t.Errorf("%q is accepted", stream[:n])
			}
		}
	}
}

func TestLongListsKeepTheirOrderAndText(t *testing.T) {
	var lines, table strings.Builder
	var want []string
	for i := range testkit.Scaled(400_000) {
		key := fmt.Sprint("k\xff", i)
		want = append(want, key)
		lines.WriteString(key + []string{"\n", "\r\n", "\r"}[i%3])
		fmt.Fprintf(&table, "\"two\r\nlines\",%s\r\n", key)
	}
	want = append(want, strings.Repeat("x", MaxLine))
	lines.WriteString(want[len(want)-1] + "\r\n")
	if got := scan(Options{TypeGiven: true, Use: Queries}, iotest.HalfReader, "", lines.String()); !slices.Equal(got.keys, want) || got.text != lines.String() {
		t.Errorf("lines: %d keys, %s", len(got.keys), got.report())
	}
	got := scan(Options{Place: InColumn, Column: "b", Use: Queries}, iotest.HalfReader, "a,b\n"+table.String())
	if !slices.Equal(got.keys, want[:len(want)-1]) || got.text != table.String() || got.Lines != 2*got.Keys+1 {
		t.Errorf("table: %d keys, %s", len(got.keys), got.report())
	}
}

func TestDigestsDecodeAsInPackageHex(t *testing.T) {
	for at := range 18 {
		for c := range 256 {
			line := []byte(sha[:18])
			line[at] = byte(c)
			want, err := hex.DecodeString(string(line))
			if got, ok := keytext.AppendHex(nil, line); ok != (err == nil) || ok && !bytes.Equal(got, want) {
				t.Fatalf("%q: got %x, %v", line, got, ok)
			}
		}
	}
}

// fuzzReader checks that the way in which the bytes arrive changes nothing, and then asks check.
func fuzzReader(f *testing.F, o Options, check func(t *testing.T, list string, got outcome), seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		got, slow := scan(o, whole, list), scan(o, iotest.OneByteReader, list)
		// UTF-16 without a mark is known by its zeros, and a pipe is not held up for those after its first line.
		end := strings.IndexAny(list, "\r\n")
		zerosComeLate := end >= 0 && strings.IndexByte(list, 0) > max(end, 1)
		if !zerosComeLate && ((got.err == nil) != (slow.err == nil) || got.err == nil && !slices.Equal(got.keys, slow.keys)) {
			t.Fatalf("got %q, %v; byte by byte %q, %v", got.keys, got.err, slow.keys, slow.err)
		}
		if got.err == nil {
			check(t, list, got)
		}
	})
}

func isPlainText(list string) bool {
	return utf8.ValidString(list) && !strings.ContainsAny(list, "\x00\x18"+bom)
}

func FuzzLines(f *testing.F) {
	fuzzReader(f, Options{TypeGiven: true}, func(t *testing.T, list string, got outcome) {
		want := strings.FieldsFunc(list, func(r rune) bool { return r == '\r' || r == '\n' })
		if isPlainText(list) && !slices.Equal(got.keys, want) {
			t.Errorf("got %q, want %q", got.keys, want)
		}
	}, "a\r\nb\rc\n\n d", gzipped("a\n"), zstded("a\n"), inUTF16(bom+"a😀\n", binary.BigEndian))
}

func FuzzDomains(f *testing.F) {
	fuzzReader(f, Options{Type: keytext.Domain, TypeGiven: true}, func(t *testing.T, _ string, got outcome) {
		if again := scan(Options{Type: keytext.Domain, TypeGiven: true}, whole, strings.Join(got.keys, "\n")); !slices.Equal(again.keys, got.keys) {
			t.Errorf("the keys %q are not plain domains", got.keys)
		}
	}, "0.0.0.0 a.b c.d # e\n||f.g^\n@@||h^$i\nj##k")
}

func FuzzHashes(f *testing.F) {
	fuzzReader(f, Options{Type: keytext.Digest, TypeGiven: true}, func(t *testing.T, list string, got outcome) {
		for _, key := range got.keys {
			if len(key) != got.KeyFormat.DigestLen || isPlainText(list) && !strings.Contains(strings.ToLower(list), hex.EncodeToString([]byte(key))) {
				t.Errorf("the key %x is not in the list", key)
			}
		}
	}, sha+":12\r\n"+sha)
}

func FuzzCSV(f *testing.F) {
	fuzzReader(f, Options{Place: InColumn, Column: "key"}, func(t *testing.T, list string, _ outcome) {
		// Whatever encoding/csv writes into a cell must come back.
		var table strings.Builder
		_ = csv.NewWriter(&table).WriteAll([][]string{{"n", "key"}, {"1", "<" + list}})
		if got := scan(Options{Place: InColumn, Column: "key"}, whole, table.String()); isPlainText(list) && !slices.Equal(got.keys, []string{"<" + list}) {
			t.Errorf("got %q, %v", got.keys, got.err)
		}
	}, "t\nn;key\n1;\"a\n\"\"b\"\n", "key\na")
}

func FuzzDetect(f *testing.F) {
	fuzzReader(f, Options{}, func(t *testing.T, _ string, got outcome) {
		accounted := got.Keys
		for _, skip := range got.Skipped {
			accounted += skip.Count
		}
		if accounted < got.Lines {
			t.Errorf("%d lines, and only %d are keys or reported", got.Lines, accounted)
		}
	}, "a.example\n", sha, "a,b\n1,2\n", "# c\nword")
}
