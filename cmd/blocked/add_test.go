package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/bloom"
	"github.com/blocked/blocked/cuckoo"
	"github.com/blocked/blocked/internal/saved"
	"github.com/blocked/blocked/internal/testkit"
	"github.com/blocked/blocked/internal/unpack"
	"github.com/blocked/blocked/scalable"
	"github.com/blocked/blocked/window"
)

func bytesOf(name string) string { return string(testkit.Must(os.ReadFile(name))) }

func writeFrom(t *testing.T, name string, content io.WriterTo) {
	var b strings.Builder
	testkit.Must(content.WriteTo(&b))
	write(t, name, b.String())
}

// refusedAdd checks that adding to the file f fails, and leaves it as it was.
func refusedAdd(t *testing.T, stdin, flags, want string) {
	t.Helper()
	before := bytesOf("f")
	call(t, stdin, "add f "+flags, 2, want)
	if bytesOf("f") != before {
		t.Error("the file has changed")
	}
}

func TestAddToEveryKind(t *testing.T) {
	opts := []blocked.Option{blocked.WithSeed(7), blocked.WithIgnoreCase(), blocked.WithMetadata(map[string]string{"by": "me"})}
	programs := map[string]io.WriterTo{
		"scalable": testkit.Must(scalable.New(100, 1e-4, opts...)),
		"growing":  testkit.Must(window.NewGrowing(100, 1e-4, time.Hour, opts...)),
		"window":   testkit.Must(window.New(1000, 1e-4, time.Hour, opts...)),
	}
	for _, kind := range []string{"blocked", "counting", "cuckoo", "quotient", "scalable", "growing", "window"} {
		t.Run(kind, func(t *testing.T) {
			inTemp(t, "old", numbered("old", 300), "new", numbered("new", 500))
			if f := programs[kind]; f != nil {
				writeFrom(t, "f", f)
				call(t, "", "add f old", 0, "")
			} else {
				call(t, "", "build old -o f --capacity 1000 --seed 7 --ignore-case --meta by=me --kind "+kind, 0, "")
			}
			call(t, "", "add f new new", 0, "1000 keys in 1000 lines, 500 distinct")
			call(t, " Padded \n", "add f --trim", 0, "")
			call(t, "padded\n  PADDED\n", "check f -c old new -", 0, "802")
			call(t, "", "info f", 0, "by=me")
			if kind == "scalable" || kind == "growing" {
				call(t, numbered("more", 5000), "add f", 0, "")
			} else {
				refusedAdd(t, numbered("more", 600), "", "past its capacity")
			}
		})
	}
}

func TestAddOfKeysThatAreThere(t *testing.T) {
	inTemp(t, "list", numbered("k", 200))
	for seed := range 20 {
		call(t, "", fmt.Sprint("build list -o f --seed ", seed), 0, "")
		call(t, "", "add f list", 0, "")
	}
	call(t, "a\n", "build -o f --kind cuckoo --capacity 10", 0, "")
	call(t, "a\na\n", "add f", 0, "")
	if got := testkit.Must(cuckoo.ReadFile("f")).Stats().Count; got != 2 {
		t.Errorf("%d copies, want one for each run", got)
	}
}

func TestAddKeepsTheKeyFormat(t *testing.T) {
	inTemp(t, "secret", strings.Repeat("ab", 16))
	call(t, "0.0.0.0 a.example\n", "build -o f --capacity 100 --secret-file secret", 0, "")
	refusedAdd(t, "b.example\n", "", "secret")
	call(t, "||B.example^\n", "add f --secret-file secret", 0, "domains")
	call(t, "a.example\nb.example.\n", "check f -c --secret-file secret", 0, "2")

	call(t, strings.Repeat("ab", 20), "build -o f --capacity 100", 0, "")
	refusedAdd(t, strings.Repeat("ab", 16), "", "32 hex digits")

	writeFrom(t, "f", testkit.Must(blocked.New(100, 1e-6)))
	const names = "A.example.\nb.example\n"
	refusedAdd(t, names, "--format domains", "filter of lines")
	call(t, names, "add f", 0, "lines")
	call(t, names, "check f -c", 0, "2")
}

func TestAddRefuses(t *testing.T) {
	inTemp(t)
	call(t, "a\n", "add f", 2, "f")
	call(t, "a\n", "build -o f --kind fuse", 0, "")
	refusedAdd(t, "b\n", "", "takes no keys")
	writeFrom(t, "f", bloom.NewWithEstimates(100, 0.01))
	refusedAdd(t, "b\n", "", "package bloom")
	call(t, "a\n", "build -o f --capacity 100", 0, "")
	refusedAdd(t, "", "f", "also a list")
	refusedAdd(t, "", "", "no keys")
	damaged := []byte(bytesOf("f"))
	damaged[len(damaged)-20] ^= 1
	write(t, "f", string(damaged))
	refusedAdd(t, "b\n", "", "checksum")
}

func TestAddsAtOnceLoseNoKey(t *testing.T) {
	inTemp(t)
	call(t, "a\n", "build -o f --capacity 100k", 0, "")
	var (
		wg     sync.WaitGroup
		status [6]int
	)
	keys := func(i int) string { return numbered(fmt.Sprint("k", i, "-"), 2000) }
	for i := range status {
		wg.Add(1)
		go func() {
			defer wg.Done()
			status[i] = run([]string{"add", "f"}, strings.NewReader(keys(i)), io.Discard, io.Discard)
		}()
	}
	wg.Wait()
	added := 0
	for i := range status {
		if status[i] == 0 {
			added++
			call(t, keys(i), "check f -c", 0, "2000")
		}
	}
	if added == 0 {
		t.Error("every add failed")
	}
}

// meanwhile is an empty input that does something when it is read.
type meanwhile func()

func (m meanwhile) Read([]byte) (int, error) {
	m()
	return 0, io.EOF
}

func TestAddNoticesAnotherWriter(t *testing.T) {
	inTemp(t)
	call(t, "a\n", "build -o f --capacity 100", 0, "")
	rebuild := meanwhile(func() { call(t, "c\n", "build -o f --capacity 1000", 0, "") })
	var errs bytes.Buffer
	if run([]string{"add", "f"}, io.MultiReader(strings.NewReader("b\n"), rebuild), io.Discard, &errs) != 2 || !strings.Contains(errs.String(), "meanwhile") {
		t.Errorf("it printed %q", errs.String())
	}
	call(t, "c\n", "check f", 0, "c")
}

func TestEveryCommandReadsACompressedFilter(t *testing.T) {
	for _, format := range []unpack.Format{unpack.Gzip, unpack.Zstd} {
		t.Run(string(format), func(t *testing.T) {
			inTemp(t)
			compress := func(name, content string) { writeFrom(t, name, format.Repack(strings.NewReader(content))) }
			call(t, "a\n", "build -o plain --capacity 1000", 0, "")
			call(t, "b\n", "build -o other --capacity 1000", 0, "")
			call(t, "a\n", "dedup --state state", 0, "a")
			compress("f", bytesOf("plain"))
			compress("state", bytesOf("state"))
			call(t, "a\n", "check other -f f", 0, "a")
			call(t, "", "info f", 0, "blocked")
			call(t, "", "verify f", 0, "ok")
			call(t, "", "shrink f -o small", 0, "")
			call(t, "", "build f -o out", 2, "a filter, not a list")
			call(t, "", "check other f", 2, "is a filter")
			call(t, "", "merge f other -o f", 0, "")
			call(t, "c\n", "add f", 0, "")
			call(t, "a\nb\nc\n", "check f -c", 0, "3")
			if got := call(t, "a\nb\n", "dedup --state state", 0, "") + call(t, "b\nc\n", "dedup --state state", 0, ""); got != "b\nc\n" {
				t.Errorf("dedup printed %q", got)
			}
			if saved.CompressionOf("f") != format || saved.CompressionOf("state") != format {
				t.Error("a rewritten file has lost its compression")
			}
			write(t, "f", strings.TrimSuffix(bytesOf("f"), bytesOf("f")[len(bytesOf("f"))-2:]))
			call(t, "", "verify f", 2, "cut off")
			compress("f", bytesOf("plain")+"x")
			call(t, "", "merge f -o out", 2, "follow the end")
		})
	}
}

func TestMergeJoinsTrimming(t *testing.T) {
	inTemp(t)
	call(t, " a \n", "build -o trimmed --capacity 100 --trim", 0, "")
	call(t, " b \n", "build -o kept --capacity 100", 0, "")
	for _, inputs := range []string{"trimmed kept", "kept trimmed", "trimmed f"} {
		var errs bytes.Buffer
		if run(strings.Fields("merge -o f "+inputs), nil, io.Discard, &errs) != 0 || strings.Contains(errs.String(), "warning") {
			t.Errorf("%s: %s", inputs, errs.String())
		}
		call(t, " a \n b \n", "check f -c", 0, "2")
	}
}

func TestIntersect(t *testing.T) {
	const capacity = 20_000
	inTemp(t)
	for _, rate := range []string{"0.1", "0.01", "1e-6"} {
		for _, common := range []int{10, capacity / 4, capacity * 3 / 4} {
			both := numbered("both", common)
			for _, name := range []string{"a", "b"} {
				call(t, both+numbered(name, capacity-common), fmt.Sprint("build -o ", name, " --fp-rate ", rate), 0, "")
			}
			call(t, "", "merge --intersect a b -o f", 0, "")
			call(t, both, "check f -v", 1, "")
			if r := decode[infoReport](t, call(t, "", "info f --json", 0, "")); r.Health != "ok" || r.Count >= capacity {
				t.Errorf("rate %s, %d in common: %s, with %d keys", rate, common, r.Health, r.Count)
			}
		}
	}
}
