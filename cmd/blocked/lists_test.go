package main

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/blocked/blocked/anyfilter"
	"github.com/blocked/blocked/internal/testkit"
)

func sha256Of(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
func sha1Of(text string) string   { return fmt.Sprintf("%X", sha1.Sum([]byte(text))) }

// wantKeys holds check --key, and Match, to the keys that the filter f must and must not have.
func wantKeys(t *testing.T, present, absent []string) {
	t.Helper()
	f := testkit.Must(anyfilter.Open("f"))
	defer f.Close()
	for status, keys := range map[int][]string{exitOK: present, exitNoMatch: absent} {
		for _, key := range keys {
			var out strings.Builder
			matches, _ := f.Match(key)
			if got := run([]string{"check", "f", "--key", key}, nil, &out, &out); got != status || matches != (status == exitOK) {
				t.Errorf("%q: status %d, and Match gives %v; want status %d. %s", key, got, matches, status, &out)
			}
		}
	}
}

func TestPublishedSyntaxes(t *testing.T) {
	names, sums := "a.example b.example", sha256Of("a")+" "+sha256Of("b")
	for name, c := range map[string]struct{ list, flags, says, present, absent string }{
		"wildcards":   {"*.a.example\n*.b.example\n", "", "--parents", names, ""},
		"leading dot": {".a.example\n.b.example\n", "", "--parents", names, ""},
		"dnsmasq":     {"# c\nlocal=/a.example/\naddress=/b.example/c.example/#\n", "", "dnsmasq", names + " c.example", ""},
		"unbound":     {"server:\nlocal-zone: \"a.example.\" refuse\nlocal-zone: \"b.example\" static\n", "", "unbound", names, "server"},
		"rpz": {"$TTL 1h\n@ SOA localhost. me.localhost. 1 2 3 4 5\n\tNS localhost.\n; c\na.example CNAME .\n*.b.example CNAME .\nc.example CNAME rpz-passthru.\n",
			"", "1 exception rules", names, "c.example localhost"},
		"hosts":               {"0.0.0.0 a.example## c\n0.0.0.0 *.b.example\n", "", "hosts", names, ""},
		"adblock":             {"[Adblock Plus 3.1]\n-ad-\n_ad.png\n||a.example^$all\n||b.example^$important\n||c.example^$media\n", "", "2 keys", names, "_ad.png c.example"},
		"gnu":                 {sha256Of("a") + "  a\n" + sha256Of("b") + " *b c\n", "", "gnu", sums, sha256Of("c")},
		"bsd":                 {"SHA256 (a) = " + sha256Of("a") + "\nSHA256 (b) = " + sha256Of("b") + "\n", "", "bsd", sums, sha256Of("c")},
		"digests in a column": {"\"Sum\",\"N\"\n\"" + sha1Of("a") + "\",\"1\"\n", "--column sum --format hashes", "hashes", sha1Of("a") + " " + strings.ToLower(sha1Of("a")), ""},
		"digests as text":     {"\"Sum\",\"N\"\n\"" + sha1Of("a") + "\",\"1\"\n", "--column sum", "--format hashes", sha1Of("a"), strings.ToLower(sha1Of("a"))},
		"banner":              {"# one\n# two,\n# three\na.example,x,1\nb.example,x,2\n", "--column 1", "2 keys", names, ""},
		"header in a comment": {"###\n# n,host\n\"1\",\"a\"\n\"2\",\"b\"\n", "--column n", "2 keys", "1 2", "n"},
		"ragged":              {"a;x\nb;x\nc;y;z\n", "--column 1 --no-header", "3 keys", "a b c", ""},
		"sparse first row":    {"10.0.0.1,,\n10.0.0.2,x,y\n10.0.0.3,x,y\n", "--column 1", "3 keys", "10.0.0.1", ""},
		"quotes as text":      {"n\tname\n1\t\"a\n2\tb\n3\t4\"\n4\t\"c\" d\n", "--column n", "4 keys", "1 2 3 4", ""},
		"Excel's hint":        {"sep=~\nn~mail\n1~a@x\n", "--column mail", "1 keys", "a@x", ""},
		"JSON":                {"{\"k\":\"\\u0061\"}\n{\"k\":7}\n{}\n", "--field k", "1 lines without the field", "a 7", ""},
		"domains in JSON":     {`{"a":{"b":"A.example."}}`, "--field a.b --format domains", "domains", "a.example", ""},
	} {
		t.Run(name, func(t *testing.T) {
			inTemp(t, "list", c.list)
			call(t, "", "build list -o f --fp-rate 1e-9 "+c.flags, 0, c.says)
			wantKeys(t, strings.Fields(c.present), strings.Fields(c.absent))
			if c.flags == "" && !strings.Contains(c.list, "Adblock") { // the list's own lines are queries too
				call(t, "", "check f list -vc", 1, "0\n")
			}
		})
	}
}

func TestWhatIsNoListLeavesTheOutput(t *testing.T) {
	inTemp(t, "f", "old")
	for _, flags := range []string{"", "--format domains", "--format hashes", "--column 1", "--field id", "--skip-comments"} {
		call(t, "\n<!doctype HTML>\n<html>\n<p>gone.example</p>\n", "build -o f "+flags, 2, "web page")
	}
	call(t, "# one\n# two\na,b,1\nc,d,2\n", "build -o f", 2, `1 "a", 2 "b"`)
	if string(testkit.Must(os.ReadFile("f"))) != "old" {
		t.Error("the old output changed")
	}
}

func TestRangeFiles(t *testing.T) {
	inTemp(t)
	if err := os.Mkdir("ranges", 0o755); err != nil {
		t.Fatal(err)
	}
	var paths []string
	for text, count := range map[string]int{"rare": 9, "usual": 10} {
		sum := sha1Of(text)
		paths = append(paths, filepath.Join("ranges", sum[:5]+".txt"))
		write(t, paths[len(paths)-1], fmt.Sprintf("%s:%d\r\n", sum[5:], count))
	}
	write(t, "ranges/00000.txt", "")
	for _, lists := range []string{"ranges", strings.Join(paths, " ")} {
		call(t, "", "build -o f "+lists, 0, "2 keys")
		wantKeys(t, []string{sha1Of("rare"), sha1Of("usual")}, nil)
		call(t, "", "build -o f --min-count 10 "+lists, 0, "1 below --min-count")
		wantKeys(t, []string{sha1Of("usual")}, []string{sha1Of("rare")})
		call(t, "", "check f -c "+lists, 0, "1\n")
	}
	for _, flags := range []string{"", "--format hashes"} {
		call(t, sha1Of("rare")[5:]+":9\n", "build -o f "+flags, 2, "range file")
	}
	call(t, sha1Of("rare")+"\n", "build -o f --min-count 2", 2, "has none")
	call(t, "word\n", "build -o f --min-count 2", 2, "is for digests")
	call(t, "", "build ranges -o "+paths[0], 2, "also a list being read")
	write(t, "ranges/notes", "x")
	call(t, "", "build ranges -o f", 0, "left out 1 entries")
	write(t, "ranges/FFFFF.txt", "<html>\n")
	call(t, "", "build ranges -o f", 2, "FFFFF.txt:1: not a hex digest")
}

func TestDigestsOfQueries(t *testing.T) {
	inTemp(t)
	for name, sum := range map[string]string{
		"sha1": sha1Of("password"), "sha256": sha256Of("password"), "md5": fmt.Sprintf("%x", md5.Sum([]byte("password"))),
		"ntlm": "8846F7EAEE8FB117AD06BDD830B7586C",
	} {
		call(t, sum, "build -o f --fp-rate 1e-9", 0, "")
		for _, line := range []string{"check f --digest " + name, "check f -k Password -k password --digest " + name} {
			if got := call(t, "Password\npassword\n", line, 0, ""); got != "password\n" {
				t.Errorf("%s: got %q", line, got)
			}
		}
	}
	call(t, sha1Of("a"), "build -o f", 0, "")
	call(t, "a\n", "check f --digest md5", 2, "16 bytes")
	call(t, "a\n", "check f --digest crc", 2, "unknown digest")
	call(t, "a\n", "check f --digest md5 --sha1", 2, "contradicts")
}

func TestTrimIsRecorded(t *testing.T) {
	inTemp(t)
	call(t, " a \nb\t\n", "build --trim --fp-rate 1e-9 -o f", 0, "trimmed")
	wantKeys(t, []string{" a ", "a", "\tb"}, []string{"a b", " "})
	call(t, " a \nb\t\n", "check f -c", 0, "2\n")
	call(t, "k,n\n a ,1\n", "check f -c --column k", 0, "1\n")
	if r := decode[infoReport](t, call(t, "", "info f --json", 0, "")); r.Trim != "all" || len(r.Metadata) > 0 {
		t.Errorf("%+v", r)
	}
}

func TestZeroEndedKeys(t *testing.T) {
	inTemp(t)
	call(t, "a\nb\x00c\x00", "build -z --fp-rate 1e-9 -o f", 0, "2 keys")
	for line, want := range map[string]string{"check f -z": "a\nb\x00c\x00c\x00", "check f -z -k c -k a": "c\x00", "dedup -z": "a\nb\x00a\x00c\x00"} {
		if got := call(t, "a\nb\x00a\x00c\x00c", line, 0, ""); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestDedupPrintsWholeRecords(t *testing.T) {
	inTemp(t, "a.csv", "# feed\nid,note\r\n1,\"x\ny\"\r\n1,z\r\n,no id\r\n", "b.csv", "# feed\nid,note\n2,w\nid,note\n1,v\n,no id", "c.csv", "note,id\nu,2\nt,3\n")
	for _, c := range []struct{ stdin, args, says, want string }{
		{"", "--column id a.csv b.csv", "2 empty cells", "# feed\nid,note\r\n1,\"x\ny\"\r\n,no id\r\n2,w\n,no id\n"},
		{"", "--column id b.csv c.csv", "", "# feed\nid,note\n2,w\n1,v\n,no id\nnote,id\nt,3\n"},
		{"{\"k\":\"a\"}\n{ \"k\": \"\\u0061\" }\n{}\n{}\noops\n{\"k\":1}", "--field k", "1 lines that are not JSON", "{\"k\":\"a\"}\n{}\n{}\noops\n{\"k\":1}\n"},
		{"1\rdone\n2\rdone\n1\rdone\r\n", "", "", "1\rdone\n2\rdone\n"},
		{"a\rb\ra\r", "", "", "a\rb\r"},
	} {
		if got := call(t, c.stdin, "dedup "+c.args, 0, c.says); got != c.want {
			t.Errorf("dedup %s: got %q, want %q", c.args, got, c.want)
		}
	}
}
