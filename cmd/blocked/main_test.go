package main

import (
	"bytes"
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/tally"
	"github.com/blocked/blocked/internal/testkit"
)

// call runs a command line in this process, and checks its status and that it prints want somewhere. It returns its standard output.
func call(t *testing.T, stdin, line string, status int, want string) string {
	t.Helper()
	var out, errs bytes.Buffer
	if got := run(strings.Fields(line), strings.NewReader(stdin), &out, &errs); got != status || !strings.Contains(out.String()+errs.String(), want) {
		t.Errorf("blocked %s: status %d, want %d and %q; it printed:\n%.2000s%s", line, got, status, want, out.String(), errs.String())
	}
	return out.String()
}

// inTemp moves to an empty folder, and writes pairs of a name and its content there.
func inTemp(t *testing.T, files ...string) {
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		write(t, files[i], files[i+1])
	}
}

func write(t *testing.T, name, content string) {
	if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func numbered(prefix string, n int) string {
	return string(bytes.Join(testkit.Keys(prefix, n), []byte("\n"))) + "\n"
}

func decode[T any](t *testing.T, text string) (value T) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestRealLists(t *testing.T) {
	for name, pattern := range map[string]string{
		"disposable-email-domains.txt": `(?m)^(\S+)$`,
		"adaway-hosts.txt":             `(?m)^127\.0\.0\.1 (\S+\.\S+)`,
		"smarttv-domains.txt":          `(?m)^([^#\s]+)`,
		"smarttv-adblock.txt":          `(?m)^\|\|([\w.-]+)\^\s*$`,
	} {
		t.Run(name, func(t *testing.T) {
			list := string(testkit.Must(os.ReadFile(testkit.RealList(t, name))))
			inTemp(t, "list", list)
			call(t, "", "build list -o f", 0, "domains (detected)")
			var domains []string
			for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(list, -1) {
				domains = append(domains, match[1], strings.ToUpper(match[1]))
			}
			if got := call(t, strings.Join(domains, "\n"), "check f -c", 0, ""); len(domains) < 200 || got != fmt.Sprintln(len(domains)) {
				t.Errorf("found %s of %d", got, len(domains))
			}
		})
	}
	t.Run("words", func(t *testing.T) {
		words := testkit.Need(t, testkit.Words)
		inTemp(t)
		call(t, "", "build -o f "+words, 0, "lines (detected)")
		call(t, "", "check f -c "+words, 0, fmt.Sprintln(len(testkit.Lines(t, words))))
	})
}

func TestTheLibraryFindsTheCommandsKeys(t *testing.T) {
	sum := sha1.Sum([]byte("password"))
	inTemp(t)
	for _, c := range []struct{ flags, list, key, format string }{
		{"", "# pass \nword\n", "# pass ", "lines"},
		{"", "0.0.0.0 Ads.Example.\n", "ADS.example", "domains"},
		{"--column Email", "id;email\n1;\"a;b\"\n", "a;b", "lines"},
		{"--ignore-case", fmt.Sprintf("%X:3\r\n", sum), string(sum[:]), "hashes"},
	} {
		call(t, c.list, "build -o f "+c.flags, 0, "")
		if !testkit.Must(blocked.ReadFile("f")).ContainsString(c.key) || decode[infoReport](t, call(t, "", "info f --json", 0, "")).KeyFormat != c.format {
			t.Errorf("%q: the key is absent, or the format is not %s", c.list, c.format)
		}
	}
}

func TestCheck(t *testing.T) {
	inTemp(t, "secret", strings.Repeat("ab", 16)+"\n", "short", "x")
	call(t, "a\n#b\nc \n", "build --fp-rate 1e-9 -o lines", 0, "--trim")
	call(t, "d\n", "build --fp-rate 1e-9 -o more", 0, "")
	call(t, "a\n", "build -o hidden --secret-file secret", 0, "")
	call(t, "ads.example\n", "build --fp-rate 1e-9 -o domains", 0, "")
	call(t, fmt.Sprintf("%x\n", sha1.Sum([]byte("#pw"))), "build --fp-rate 1e-9 -o hashes", 0, "")
	for _, c := range []struct {
		stdin, args, out string
		status           int
	}{
		{"x\r\n#b\r\nc\n\nc \ra", "lines", "#b\r\nc \ra\n", 0},
		{"x\r\na\n\nc\n", "lines -v", "x\r\nc\n", 0},
		{"x\n", "lines -c", "0\n", 1},
		{"a\n", "lines -q", "", 0},
		{"a\n", "lines -k d -k x --filter more", "d\n", 0},
		{"n,k\n1,a\n2,x\n", "lines --column k", "1,a\n", 0},
		{"a\n", "hidden --secret-file secret", "a\n", 0},
		{"ADS.example.\nx.ads.example\n0.0.0.0 y.example ads.example\n", "domains", "ADS.example.\n0.0.0.0 y.example ads.example\n", 0},
		{"x.y.Ads.example\nbads.example\n", "domains --parents", "x.y.Ads.example\n", 0},
		{"no\n#pw\n", "hashes --sha1", "#pw\n", 0},
		{fmt.Sprintf("%X:9\n", sha1.Sum([]byte("#pw"))), "hashes -c", "1\n", 0},
	} {
		if got := call(t, c.stdin, "check "+c.args, c.status, ""); got != c.out {
			t.Errorf("check %s: printed %q, want %q", c.args, got, c.out)
		}
	}
	for args, want := range map[string]string{
		"hashes":                     "standard input:1: not a hex digest",
		"lines --sha1":               "needs a filter of such digests",
		"lines --format hashes":      "cannot match",
		"lines -f domains":           "key formats differ",
		"lines more":                 "--filter",
		"lines missing":              "missing",
		"hidden":                     "none was given",
		"hidden --secret-file short": "32 hex digits",
		"lines --secret-file secret": "without one",
		"secret":                     "not a filter",
		"":                           "no filter was named",
	} {
		call(t, "password\n", "check "+args, 2, want)
	}
	call(t, "", "info hidden", 0, "SipHash")
}

func TestBuildErrorsLeaveNothing(t *testing.T) {
	inTemp(t, "out", "old", "list", "a\nb\nc\na\n", "cut.gz", "\x1f\x8b\x08\x00", "table.csv", "id\n1\n")
	for args, want := range map[string]string{
		"list":                           "-o OUT",
		"list -o list":                   "also a list being read",
		"list -o nowhere/out":            "nowhere",
		"list -o out --capacity 2":       "more than --capacity 2",
		"list -o out --capacity 1.5":     "whole number",
		"list -o out --capacity 1000T":   "256 GiB",
		"list -o out --fp-rate 1":        "below 1",
		"list -o out --fp-rate 1e-30":    "would work",
		"list -o out --blocks-per-key 0": "1 to 4",
		"list -o out --meta blocked.x=1": "reserved",
		"list -o out --format xml":       "unknown format",
		"list -o out --temp-dir nowhere": "temporary file",
		"list cut.gz -o out":             "cut.gz: the gzip stream is cut off",
		"table.csv -o out":               `1 "id"`,
		"-o out":                         "no keys",
		". -o out":                       "folder",
	} {
		call(t, "\n", "build "+args, 2, want)
	}
	if files := testkit.Must(filepath.Glob("*")); len(files) != 4 || string(testkit.Must(os.ReadFile("out"))) != "old" {
		t.Errorf("the old output changed, or files are left: %v", files)
	}
	call(t, "", "build list -o out --capacity 3", 0, "3 distinct")
}

func TestLargeListsAreSpooledAndEstimated(t *testing.T) {
	const n = tally.ExactLimit + tally.ExactLimit/8
	list := numbered("k", n)
	inTemp(t, "list", list)
	s := decode[buildSummary](t, call(t, list, "build - list -o f --json --fp-rate 1%", 0, ""))
	if s.Keys != 2*n || s.Exact || s.Stats.Capacity < n || s.Stats.Capacity > n+n/45 || s.Stats.Rate > 0.01 {
		t.Errorf("%+v", s)
	}
	call(t, "", "check f list -vc", 1, "0\n")
	call(t, "", fmt.Sprint("build list -o f --capacity ", n-n/100), 2, "more than --capacity")
	call(t, "", fmt.Sprint("build list list -o f --capacity ", n), 0, "2 blocks per key")
}

func TestMergeAndShrink(t *testing.T) {
	inTemp(t, "a", numbered("a", 600), "b", numbered("b", 400), "c", numbered("c", 500), "d", "d.example\n")
	for _, name := range []string{"a", "b", "c", "d"} {
		call(t, "", fmt.Sprintf("build %s -o %[1]s.blk --capacity 1k --fp-rate 0.1%% --meta from=%[1]s", name), 0, "")
	}
	call(t, "", "build a b -o whole --capacity 1e3 --fp-rate 0.001 --meta from=a", 0, "")
	call(t, "", "merge a.blk b.blk -o merged", 0, `dropped "b"`)
	if !bytes.Equal(testkit.Must(os.ReadFile("merged")), testkit.Must(os.ReadFile("whole"))) {
		t.Error("the merged shards differ from one build")
	}
	call(t, "", "merge merged c.blk -o out", 2, "past its capacity")
	call(t, "", "merge a.blk d.blk -o out", 2, "key formats differ")

	call(t, "", "build a -o roomy --capacity 1M", 0, "")
	call(t, "", "merge a.blk roomy -o out", 2, "do not match")
	call(t, "", "shrink roomy --by 0 -o out", 2, "does not divide")
	call(t, "", fmt.Sprint("shrink roomy -o out --by ", testkit.Must(blocked.ReadFile("roomy")).Plan().Blocks), 2, "past its capacity")
	call(t, "", "shrink roomy -o roomy", 0, "")
	call(t, "", "check roomy a -c", 0, "600\n")
	if info := decode[infoReport](t, call(t, "", "info roomy --json", 0, "")); info.Bytes > 10_000 || info.Health != "ok" {
		t.Errorf("%+v", info)
	}
}

func TestInfoVerifyAndPlan(t *testing.T) {
	inTemp(t)
	f := testkit.Must(blocked.New(100, 0.01, blocked.WithMetadata(map[string]string{"note": "\x1b[2J\u009b"})))
	f.AddBatch(testkit.Keys("k", 300))
	data := testkit.Must(f.MarshalBinary())
	write(t, "full", string(data))
	for _, line := range []string{"info full", "info full --json"} {
		if out := call(t, "", line, 0, "over capacity"); strings.ContainsAny(out, "\x1b\u009b") {
			t.Errorf("%s prints control characters", line)
		}
	}
	call(t, "", "verify full", 0, "ok")
	call(t, "", "verify full --canary", 2, "above the target")
	call(t, "a\n", "build -o good", 0, "")
	call(t, "", "verify good --probes 1k --json", 0, `"probes": 1000`)

	data[len(data)-20]++
	write(t, "bad", string(data))
	for _, line := range []string{"verify bad", "verify bad --json", "info bad", "check bad -k a", "merge bad -o out", "shrink bad -o out"} {
		call(t, "", line, 2, "checksum")
	}

	call(t, "", "plan --capacity 1G --fp-rate 1%", 0, "GiB")
	if p := decode[planReport](t, call(t, "", "plan --capacity 1e6 --fp-rate 1e-6 --json", 0, "")); p.BlocksPerKey != 2 || p.Classic.K != 20 || p.Classic.Bytes != 3594397 {
		t.Errorf("%+v", p)
	}
	call(t, "", "plan", 2, "--capacity")
	call(t, "", "--version", 0, blocked.Kernel())
	call(t, "", "completion bash", 0, "blocked")
	call(t, "", "biuld", 2, "unknown command")
}

func TestGuessesAreNeverSilent(t *testing.T) {
	inTemp(t, "own", "intranet\nalice\n", "hosts", "0.0.0.0 bad.example\n", "secret", strings.Repeat("0", 32))
	call(t, "", "build own hosts -o f", 2, "choose with --format")
	call(t, "", "build own --secret-file secret -o secret", 2, "the secret's file")
	call(t, "BZh11AY&SYabc", "build -o f", 2, "bzip2")
	call(t, "a\n\xff\xfeb\x00\n\x00", "build -o f", 0, "zero bytes")
	call(t, "user,n\n\"bob,1\ndave\",2\n", "build --column user -o f", 0, "stray quote")
	call(t, "a.pdf\nb.pdf\nc.pdf\nd.pdf\nC#-guide.pdf\n", "build -o f", 0, "cut at a #")
	call(t, "alice;10,5\nbob;11,5\n", "build --column 1 -o f", 0, "at ';', though")
	call(t, "alice;10,5\nbob;11,5\n", "build --column 1 --no-header --delimiter ; -o f", 0, "2 keys")
	call(t, "alice,red\nbob,blue\n", "check f --column 1", 0, `took "alice" for a header`)
	call(t, "", "build hosts -o f", 0, "")
	call(t, strings.Repeat("a.", 1e6)+"bad.example", "check f --parents -c", 0, "1")
	call(t, "", "completion nosuch", 2, "nosuch")
	call(t, "", "completion bash", 0, "__start_blocked")
}

func TestSkewIsReported(t *testing.T) {
	inTemp(t)
	f := testkit.Must(blocked.New(50_000, 0.01))
	for _, hash := range testkit.Hashes(1, 40_000) {
		f.AddHash(hash >> 1) // the keys of a shard that was chosen by the top bit
	}
	write(t, "f", string(testkit.Must(f.MarshalBinary())))
	call(t, "", "info f", 0, "Shard")
	call(t, "", "verify f", 0, "is skewed")
	call(t, "", "verify f --json", 0, `"skewed": true`)
	call(t, "", "verify f --canary", 2, "")
	if r := decode[infoReport](t, call(t, "", "info f --json", 0, "")); !r.Skewed || r.Health != "skewed" {
		t.Errorf("%+v", r)
	}
	call(t, numbered("k", 40_000), "build -o f", 0, "")
	call(t, "", "verify f --json", 0, `"skewed": false`)
}
