package blocked

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"strings"
	"testing"

	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/testkit"
)

func wantError(t *testing.T, err, sentinel error, text string) {
	t.Helper()
	if !errors.Is(err, sentinel) || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v; want %q with %q", err, sentinel, text)
	}
}

// filled returns a filter that holds the given keys.
func filled(capacity uint64, rate float64, keys [][]byte, opts ...Option) *Filter {
	f := testkit.Must(New(capacity, rate, opts...))
	f.AddBatch(keys)
	return f
}

func wantAll(t *testing.T, s Source, keys [][]byte) {
	t.Helper()
	if n := s.source().ContainsBatch(keys, make([]bool, len(keys))); n != len(keys) {
		t.Errorf("found %d of %d added keys", n, len(keys))
	}
}

func optionSets() map[string][]Option {
	return map[string][]Option{
		"default":     nil,
		"seed":        {WithSeed(math.MaxUint64 - 7)},
		"ignore case": {WithIgnoreCase()},
		"secret":      {WithSecret([16]byte{1, 2}), WithSeed(3), WithIgnoreCase()},
		"3 blocks":    {WithBlocksPerKey(3)},
	}
}

// keyForms is one set of keys in each type.
type keyForms struct {
	bytes            [][]byte
	strings          []string
	integers, hashes []uint64
}

func formsOf(f *core, integers []uint64) keyForms {
	forms := keyForms{integers: integers}
	for _, u := range integers {
		key := binary.LittleEndian.AppendUint64(nil, u)
		forms.bytes, forms.hashes = append(forms.bytes, key), append(forms.hashes, f.Hash(key))
	}
	forms.strings = testkit.Strings(forms.bytes)
	return forms
}

func each[K any](keys []K, call func(K)) {
	for _, key := range keys {
		call(key)
	}
}

func TestEveryKeyTypeAgrees(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for name, opts := range optionSets() {
			for _, n := range []int{0, 1, 15, 64, 65, 81, 1300} {
				want := testkit.Must(New(uint64(1000+n%2*500_000), 0.05, opts...)) // odd batches are prefetched
				keys := formsOf(&want.core, testkit.Hashes(1, n))
				each(keys.bytes, want.Add)
				checkAdds(t, name, want, keys)
				checkProbes(t, name, &want.core, keys, n)
				checkProbes(t, name, &want.core, formsOf(&want.core, testkit.Hashes(2, n)), 0)
			}
		}
	})
}

func checkAdds(t *testing.T, name string, want *Filter, keys keyForms) {
	f := testkit.Must(want.Clone())
	for method, add := range map[string]func(){
		"AddString":        func() { each(keys.strings, f.AddString) },
		"AddUint64":        func() { each(keys.integers, f.AddUint64) },
		"AddHash":          func() { each(keys.hashes, f.AddHash) },
		"AddBatch":         func() { f.AddBatch(keys.bytes) },
		"AddStringBatch":   func() { f.AddStringBatch(keys.strings) },
		"AddUint64Batch":   func() { f.AddUint64Batch(keys.integers) },
		"AddHashBatch":     func() { f.AddHashBatch(keys.hashes) },
		"TestAndAdd":       func() { each(keys.bytes, func(k []byte) { f.TestAndAdd(k) }) },
		"TestAndAddUint64": func() { each(keys.integers, func(k uint64) { f.TestAndAddUint64(k) }) },
	} {
		f.Clear()
		add()
		if !f.Equal(want) {
			t.Errorf("%s, %d keys: %s sets other bits than Add", name, len(keys.bytes), method)
		}
	}
}

func checkProbes(t *testing.T, name string, f *core, keys keyForms, atLeast int) {
	for method, probe := range map[string]func([]bool) int{
		"ContainsBatch":       func(found []bool) int { return f.ContainsBatch(keys.bytes, found) },
		"ContainsStringBatch": func(found []bool) int { return f.ContainsStringBatch(keys.strings, found) },
		"ContainsUint64Batch": func(found []bool) int { return f.ContainsUint64Batch(keys.integers, found) },
		"ContainsHashBatch":   func(found []bool) int { return f.ContainsHashBatch(keys.hashes, found) },
	} {
		found := append(make([]bool, len(keys.bytes)), true)
		count, want := probe(found), 0
		for i, key := range keys.bytes {
			is := f.Contains(key)
			want += oneIf(is)
			if found[i] != is || f.ContainsString(keys.strings[i]) != is || f.ContainsUint64(keys.integers[i]) != is || f.ContainsHash(keys.hashes[i]) != is {
				t.Fatalf("%s: %s or a single probe differs from Contains for key %d", name, method, i)
			}
		}
		if count != want || count < atLeast || !found[len(keys.bytes)] {
			t.Errorf("%s: %s counts %d of %d, or wrote past the batch", name, method, count, want)
		}
	}
}

// Keys of 9 to 16 bytes have a path of their own.
func TestEveryKeyLengthAgrees(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for name, opts := range optionSets() {
			single, keys := testkit.Must(New(1000, 1e-6, opts...)), [][]byte{}
			for n := range 300 {
				key := bytes.Repeat([]byte{byte(n), 'K', byte(3 * n)}, 100)[:n%100]
				single.Add(key)
				if !single.Contains(key) || !single.ContainsHash(single.Hash(key)) {
					t.Fatalf("%s: a key of %d bytes is absent", name, len(key))
				}
				keys = append(keys, key)
			}
			if !single.Equal(filled(1000, 1e-6, keys, opts...)) {
				t.Errorf("%s: Add and AddBatch set different bits", name)
			}
		}
	})
}

func TestTestAndAdd(t *testing.T) {
	f := testkit.Must(New(100, 1e-6))
	for _, key := range []string{"", "a", strings.Repeat("long", 1000)} {
		if f.TestAndAddString(key) || !f.TestAndAdd([]byte(key)) {
			t.Errorf("%.10q: want new, then seen", key)
		}
	}
	if !f.Contains(nil) {
		t.Error("nil is not the empty key")
	}
}

func TestIgnoreCaseIsSaved(t *testing.T) {
	long := strings.Repeat("Path/", 200)
	f := filled(10, 1e-6, [][]byte{[]byte("Example.COM"), []byte(long), []byte("É")}, WithIgnoreCase())
	m := testkit.Must(View(testkit.Must(f.MarshalBinary())))
	if !m.ContainsString("eXAMPLE.com") || !m.ContainsString(strings.ToUpper(long)) || m.ContainsString("é") {
		t.Error("a reader does not fold exactly A to Z")
	}
}

func TestNothingAllocates(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for name, opts := range optionSets() {
			f := testkit.Must(New(1000, 0.001, opts...))
			c := testkit.Must(NewConcurrent(1000, 0.001, opts...))
			group, tableFilter := testkit.Must(NewGroup(f, c)), buildTable(10, nil)
			// Arguments made inside the function would be allocated if they escaped.
			if n := testing.AllocsPerRun(10, func() {
				var found [2]bool
				key, text := []byte("A Key"), string([]byte("Another"))
				f.Add(key)
				f.AddString(text)
				f.AddUint64(1)
				f.AddBatch([][]byte{key, key})
				f.AddStringBatch([]string{text})
				f.AddUint64Batch([]uint64{1})
				f.AddHashBatch([]uint64{1})
				f.TestAndAdd(key)
				f.TestAndAddBatch([][]byte{key, key}, found[:])
				c.Add(key)
				c.AddBatch([][]byte{key})
				c.TestAndAddStringBatch([]string{text}, found[:])
				c.Contains(key)
				group.Contains(key, found[:])
				TableContains(tableFilter, key)
				f.Contains(key)
				f.ContainsUint64(1)
				f.ContainsBatch([][]byte{key, key}, found[:])
				f.ContainsStringBatch([]string{text}, found[:])
				f.ContainsUint64Batch([]uint64{1}, found[:])
				f.ContainsHashBatch([]uint64{1}, found[:])
			}); n != 0 {
				t.Errorf("%s: %v allocations", name, n)
			}
		}
	})
}

func TestMisusePanicsWithAMessage(t *testing.T) {
	f := testkit.Must(New(10, 0.01))
	testkit.Panics(t, "length 1, for a batch of 2", func() { f.ContainsHashBatch([]uint64{1, 2}, make([]bool, 1, 2)) })
	testkit.Panics(t, "never made", func() { new(Filter).AddString("a") })
	testkit.Panics(t, "never made", func() { new(Filter).AddHashBatch([]uint64{1}) })
	testkit.Panics(t, "never made", func() { _, _ = new(Filter).MarshalBinary() })
}

func TestUnionAndIntersect(t *testing.T) {
	for name, opts := range optionSets() {
		keys := testkit.Keys("key", 3000)
		a, b := filled(3000, 1e-3, keys[:2000], opts...), filled(3000, 1e-3, keys[1000:], opts...)

		both := testkit.Must(a.Clone())
		if err := both.Intersect(b); err != nil {
			t.Fatal(err)
		}
		wantAll(t, both, keys[1000:2000])
		if n := both.ContainsBatch(keys[:1000], make([]bool, 1000)); n > 10 || both.Equal(a) {
			t.Errorf("%s: %d keys of only one side are left", name, n)
		}

		if err := a.Union(testkit.Must(View(testkit.Must(b.MarshalBinary()), opts...))); err != nil || !a.Equal(filled(3000, 1e-3, keys, opts...)) {
			t.Errorf("%s: the union differs from the filter of all keys: %v", name, err)
		}
	}
}

func TestMismatchIsNamed(t *testing.T) {
	plan := Plan{Capacity: 1, TargetRate: 0.5, Blocks: 4, K: 6, BlocksPerKey: 1}
	with := func(change func(*Plan), opts ...Option) Source {
		p := plan
		change(&p)
		return testkit.Must(NewFromPlan(p, opts...))
	}
	f := testkit.Must(NewFromPlan(plan))
	for text, other := range map[string]Source{
		"4 and 5 blocks":         with(func(p *Plan) { p.Blocks = 5 }),
		"k is 6 and 7":           with(func(p *Plan) { p.K = 7 }),
		"1 and 2 blocks per key": with(func(p *Plan) { p.BlocksPerKey = 2 }),
		"seeds 0 and 9":          with(func(*Plan) {}, WithSeed(9)),
		"letter case":            with(func(*Plan) {}, WithIgnoreCase()),
	} {
		wantError(t, f.Union(other), ErrIncompatible, text)
		wantError(t, f.Intersect(other), ErrIncompatible, text)
		if f.Equal(other) {
			t.Errorf("equal despite %s", text)
		}
	}
	wantError(t, f.Union(nil), ErrInvalid, "nil")
	wantError(t, f.Union((*Filter)(nil)), ErrInvalid, "nil")
}

func TestShrinkEqualsBuildingSmall(t *testing.T) {
	keys := testkit.Keys("key", 500)
	for perKey := 1; perKey <= 2; perKey++ {
		f := testkit.Must(NewFromPlan(Plan{Capacity: 10000, TargetRate: 0.01, Blocks: 360, K: 6, BlocksPerKey: perKey}))
		f.AddBatch(keys)
		for _, divisor := range []uint64{1, 2, 3, 45, 360} {
			small := testkit.Must(f.Shrink(divisor))
			want := testkit.Must(NewFromPlan(small.Plan()))
			want.AddBatch(keys)
			if p := small.Plan(); !small.Equal(want) || p.Blocks != 360/divisor || divisor > 1 && p.RateAt(p.Capacity+1) <= p.TargetRate {
				t.Errorf("divisor %d: wrong bits, or a wrong plan %+v", divisor, p)
			}
		}
		for _, divisor := range []uint64{0, 7, 720} {
			_, err := f.Shrink(divisor)
			wantError(t, err, ErrInvalid, "[1 2 3 4 5 6 8 9 10 12]")
		}
	}
}

func TestMetadata(t *testing.T) {
	pairs := map[string]string{"source": "list", "": "é"}
	f := testkit.Must(New(1, 0.1, WithMetadata(pairs)))
	want := maps.Clone(pairs)
	pairs["source"], f.Metadata()["source"] = "changed", "changed"
	wantError(t, f.SetMetadata(map[string]string{"big": strings.Repeat("x", 1<<16)}), ErrInvalid, "65536")
	if got := testkit.Must(Read(bytes.NewReader(testkit.Must(f.MarshalBinary())))).Metadata(); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if err := f.SetMetadata(nil); err != nil || len(f.Metadata()) != 0 {
		t.Errorf("SetMetadata(nil) leaves %v: %v", f.Metadata(), err)
	}
}

var oneIf = keyhash.OneIf
