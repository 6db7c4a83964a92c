package anyfilter_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/anyfilter"
	"github.com/blocked/blocked/bloom"
	"github.com/blocked/blocked/counting"
	"github.com/blocked/blocked/cuckoo"
	"github.com/blocked/blocked/fuse"
	"github.com/blocked/blocked/internal/testkit"
	"github.com/blocked/blocked/quotient"
	"github.com/blocked/blocked/reload"
	"github.com/blocked/blocked/ribbon"
	"github.com/blocked/blocked/scalable"
	"github.com/blocked/blocked/window"
)

var keys = testkit.Keys("key", 5000)

type sample struct {
	name, kind string
	data       []byte
}

// samples returns every form of file, each with the keys. The filters that grow have several parts.
func samples(opts ...blocked.Option) (all []sample) {
	const n, rate = 5000, 1e-4
	keep := func(name, kind string, f io.WriterTo) {
		switch f := f.(type) {
		case interface{ AddBatch([][]byte) }:
			f.AddBatch(keys)
		case interface{ TryAddBatch([][]byte) (int, error) }:
			testkit.Must(f.TryAddBatch(keys))
		}
		var saved bytes.Buffer
		testkit.Must(f.WriteTo(&saved))
		all = append(all, sample{name, kind, saved.Bytes()})
	}
	keep("blocked", "blocked", testkit.Must(blocked.New(n, rate, opts...)))
	keep("scalable", "scalable", testkit.Must(scalable.New(100, rate, opts...)))
	keep("window", "window", testkit.Must(window.New(n, rate, time.Hour, opts...)))
	keep("growing window", "window", testkit.Must(window.NewGrowing(100, rate, time.Hour, opts...)))
	keep("counting", "counting", testkit.Must(counting.New(n, rate, opts...)))
	keep("ribbon", "ribbon", testkit.Must(ribbon.Build(keys, rate, opts...)))
	keep("fuse", "fuse", testkit.Must(fuse.Build(keys, rate, opts...)))
	keep("cuckoo", "cuckoo", testkit.Must(cuckoo.New(n, rate, opts...)))
	keep("quotient", "quotient", testkit.Must(quotient.New(n, rate, opts...)))
	if len(opts) == 0 {
		old := bloom.NewWithEstimates(n, rate)
		for _, key := range keys {
			old.Add(key)
		}
		keep("bloom", "blocked", old)
	}
	return all
}

func eachSample(t *testing.T, all []sample, test func(*testing.T, sample)) {
	for _, s := range all {
		t.Run(s.name, func(t *testing.T) { test(t, s) })
	}
}

func file(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryProbeOfEveryFile(t *testing.T) {
	asked := slices.Concat(keys, testkit.Keys("absent", 1000))
	eachSample(t, samples(), func(t *testing.T, s sample) {
		path := file(t, s.data)
		for _, f := range []*anyfilter.Filter{
			testkit.Must(anyfilter.Open(path)), testkit.Must(anyfilter.Open(path, blocked.WithPreload())),
			testkit.Must(anyfilter.Open(path, blocked.WithPrivateCopy())), testkit.Must(anyfilter.Read(bytes.NewReader(s.data))),
		} {
			want, hashes := make([]bool, len(asked)), make([]uint64, len(asked))
			if n := f.ContainsBatch(asked, want); slices.Contains(want[:len(keys)], false) || n > len(keys)+3 {
				t.Fatalf("%d of %d keys are present", n, len(keys))
			}
			for i, key := range asked {
				hashes[i] = f.Hash(key)
				if f.Contains(key) != want[i] || f.ContainsString(string(key)) != want[i] || testkit.Must(f.Match(string(key))) != want[i] {
					t.Fatalf("the single probes of %s differ from the batch", key)
				}
			}
			byText, byHash, byInteger := make([]bool, len(asked)), make([]bool, len(asked)), make([]bool, 1)
			f.ContainsStringBatch(testkit.Strings(asked), byText)
			f.ContainsHashBatch(hashes, byHash)
			f.ContainsUint64Batch([]uint64{7}, byInteger)
			if !slices.Equal(byText, want) || !slices.Equal(byHash, want) || byInteger[0] || f.ContainsUint64(7) || f.HashUint64(7) != f.HashString("\x07\x00\x00\x00\x00\x00\x00\x00") {
				t.Error("the forms of a key differ")
			}
			if stats := f.Stats(); f.Kind() != s.kind || stats.Count < 4800 || stats.TargetRate != f.Info().TargetRate {
				t.Errorf("%+v, %+v", f.Info(), stats)
			}
			if err := errors.Join(f.Verify(), f.Close(), f.Close()); err != nil {
				t.Error(err)
			}
			testkit.Panics(t, "closed", func() { f.Metadata() })
			testkit.Panics(t, "closed", func() { _, _ = f.Match("a") })
		}
	})
}

func TestJSONAndGob(t *testing.T) {
	eachSample(t, samples(), func(t *testing.T, s sample) {
		var from, byJSON, byGob struct{ F *anyfilter.Filter }
		from.F = testkit.Must(anyfilter.Open(file(t, s.data)))
		var stream bytes.Buffer
		err := errors.Join(json.Unmarshal(testkit.Must(json.Marshal(from)), &byJSON), gob.NewEncoder(&stream).Encode(from), gob.NewDecoder(&stream).Decode(&byGob), from.F.Close())
		if found := make([]bool, len(keys)); err != nil || byJSON.F.ContainsBatch(keys, found)+byGob.F.ContainsBatch(keys, found) != 2*len(keys) {
			t.Errorf("keys are absent, or %v", err)
		}
		if _, err := json.Marshal(from); !errors.Is(err, blocked.ErrInvalid) {
			t.Errorf("a closed filter: %v", err)
		}
	})
}

func TestPeekAndReadStopInTime(t *testing.T) {
	eachSample(t, samples(blocked.WithSeed(9), blocked.WithIgnoreCase(), blocked.WithMetadata(map[string]string{"a": "b"})), func(t *testing.T, s sample) {
		r := bytes.NewReader(s.data)
		info := testkit.Must(anyfilter.Peek(r))
		if read := len(s.data) - r.Len(); read > 256 || info.Kind != s.kind || info.Seed != 9 || !info.IgnoreCase || info.Metadata["a"] != "b" ||
			info.TargetRate != 1e-4 || (info.Period == time.Hour) != (s.kind == "window") {
			t.Errorf("after %d bytes: %+v", read, info)
		}
		two := bytes.NewReader(slices.Concat(s.data, s.data))
		for i := range 3 {
			if _, err := anyfilter.Read(two); (err == nil) != (i < 2) || errors.Is(err, io.EOF) != (i == 2) {
				t.Errorf("filter %d of 2: %v", i, err)
			}
		}
	})
}

func TestKeyedFiles(t *testing.T) {
	secret := blocked.WithSecret([16]byte{1})
	eachSample(t, samples(secret), func(t *testing.T, s sample) {
		path := file(t, s.data)
		if _, err := anyfilter.Open(path); !errors.Is(err, blocked.ErrSecret) {
			t.Errorf("with no secret: %v", err)
		}
		keyed, keyless := testkit.Must(anyfilter.Open(path, secret)), testkit.Must(anyfilter.Open(path, anyfilter.WithoutSecret()))
		defer keyed.Close()
		defer keyless.Close()
		if !testkit.Must(keyed.Match("key7")) || !keyless.ContainsHash(keyed.HashString("key7")) || !keyless.Info().Secret || keyless.Stats() != keyed.Stats() || keyless.Verify() != nil {
			t.Error("the file reads differently without its secret")
		}
		_, byText := keyless.Match("key7")
		_, byDigest := keyless.MatchDigest(anyfilter.SHA1, "key7")
		if !errors.Is(byText, blocked.ErrSecret) || !errors.Is(byDigest, blocked.ErrSecret) {
			t.Error(byText, byDigest)
		}
		testkit.Panics(t, "without its secret", func() { keyless.ContainsString("key7") })
	})
}

func TestDamageIsAnError(t *testing.T) {
	eachSample(t, samples(), func(t *testing.T, s sample) {
		damaged := [][]byte{s.data[:0], s.data[:10], s.data[:24], s.data[:len(s.data)/2], s.data[:len(s.data)-1], slices.Concat(s.data, []byte{0})}
		for _, at := range []int{0, 20, 40, len(s.data) / 2, len(s.data) - 1} {
			damaged = append(damaged, slices.Concat(s.data[:at], []byte{s.data[at] ^ 1}, s.data[at+1:]))
		}
		for i, data := range damaged {
			path := file(t, data)
			f, err := anyfilter.Open(path)
			if err == nil {
				err = errors.Join(f.Verify(), f.Close())
			}
			if err == nil || !strings.Contains(err.Error(), path) {
				t.Errorf("damage %d: %v", i, err)
			}
		}
	})
}

func TestOtherFormatsAreNamed(t *testing.T) {
	for want, data := range map[string][]byte{
		"package classic":   testkit.Must(os.ReadFile("../testdata/v1/classic.bin")),
		"JSON string":       testkit.Must(json.Marshal(testkit.Must(blocked.New(1, 0.1)))),
		"decode its":        testkit.Must(json.Marshal(bloom.New(100, 2))),
		"not a filter file": []byte("a list of words, and a long one"),
	} {
		if _, err := anyfilter.Open(file(t, data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestReloadFollowsTheKind(t *testing.T) {
	all := samples()
	for _, mapped := range []bool{false, runtime.GOOS != "windows"} { // Windows cannot replace a mapped file
		path := file(t, all[len(all)-1].data)
		h := testkit.Must(reload.Open(path, anyfilter.Open, reload.Config{Map: mapped}))
		for _, s := range all {
			var kind string
			err := errors.Join(os.Rename(file(t, s.data), path), h.Reload(), h.Do(func(f *anyfilter.Filter) { kind = f.Kind() }))
			if err != nil || kind != s.kind || h.ContainsBatch(keys, make([]bool, len(keys))) != len(keys) {
				t.Errorf("%s: got a %s filter, %v", s.name, kind, err)
			}
		}
		if err := h.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestMatchRefusesWhatIsNoKey(t *testing.T) {
	domains, passwords := testkit.Must(anyfilter.Open("../testdata/v1/domains.blk")), testkit.Must(anyfilter.Open("../testdata/v1/passwords.blk"))
	defer domains.Close()
	defer passwords.Close()
	second := func(_ bool, err error) error { return err }
	for i, c := range []struct{ got, want error }{
		{second(domains.Match("")), blocked.ErrInvalid},
		{second(domains.Match("ads.example\n")), blocked.ErrInvalid},
		{second(domains.Match("# hunter2")), blocked.ErrInvalid},
		{second(passwords.Match("hunter2")), blocked.ErrInvalid},
		{second(passwords.Match(strings.Repeat("ab", 16))), blocked.ErrInvalid},
		{second(passwords.MatchParents("a.example")), blocked.ErrIncompatible},
		{second(passwords.MatchDigest("crc", "hunter2")), blocked.ErrInvalid},
		{second(domains.MatchDigest(anyfilter.SHA1, "hunter2")), blocked.ErrIncompatible},
	} {
		if !errors.Is(c.got, c.want) || strings.Contains(c.got.Error(), "hunter2") {
			t.Errorf("case %d: got %v, want %v", i, c.got, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, path := range testkit.Must(filepath.Glob("../testdata/v1/*")) {
		if data := testkit.Must(os.ReadFile(path)); len(data) < 2000 {
			f.Add(data, "0.0.0.0 a.example")
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, text string) {
		info, peekErr := anyfilter.Peek(bytes.NewReader(data))
		filter, err := anyfilter.Read(bytes.NewReader(data), anyfilter.WithoutSecret())
		if err != nil {
			return
		}
		if peekErr != nil || info.Kind != filter.Kind() {
			t.Fatalf("Peek gives %+v, %v, for a %s filter", info, peekErr, filter.Kind())
		}
		alone, _ := filter.Match(text)
		if withParents, err := filter.MatchParents(text); alone && !withParents && err == nil {
			t.Errorf("%q matches, but not with its parents", text)
		}
	})
}
