package compat

import (
	"bytes"
	"encoding"
	"encoding/gob"
	"encoding/json"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	old "github.com/bits-and-blooms/bloom/v3"

	"github.com/blocked/blocked/bloom"
	"github.com/blocked/blocked/classic"
	"github.com/blocked/blocked/internal/testkit"
)

type saveable interface {
	io.WriterTo
	io.ReaderFrom
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
	gob.GobEncoder
}

var encodings = map[string]struct {
	save func(saveable) ([]byte, error)
	load func(saveable, []byte) error
}{
	"binary": {saveable.MarshalBinary, saveable.UnmarshalBinary},
	"JSON":   {func(f saveable) ([]byte, error) { return json.Marshal(f) }, func(f saveable, data []byte) error { return json.Unmarshal(data, f) }},
	"stream": {
		func(f saveable) ([]byte, error) {
			var buf bytes.Buffer
			n, err := f.WriteTo(&buf)
			return buf.Bytes()[:n], err
		},
		func(f saveable, data []byte) error {
			if n, err := f.ReadFrom(io.MultiReader(bytes.NewReader(data))); err != nil || n == int64(len(data)) {
				return err
			}
			return io.ErrNoProgress
		},
	},
	// A gob stream numbers each Go type, so only the value's own bytes can be equal. They go through a stream to load.
	"gob": {saveable.GobEncode, func(f saveable, data []byte) error {
		var buf bytes.Buffer
		if err := gob.NewEncoder(&buf).Encode(gobBytes(data)); err != nil {
			return err
		}
		return gob.NewDecoder(&buf).Decode(f)
	}},
}

type gobBytes []byte

func (b gobBytes) GobEncode() ([]byte, error) { return b, nil }

func randomPair(random *rand.Rand) (*old.BloomFilter, *classic.BloomFilter) {
	m, k := random.UintN(1<<random.IntN(16)), random.UintN(12)
	words := testkit.Hashes(random.Uint64(), int(m/64+1))
	switch random.IntN(6) {
	case 0:
		return old.From(words, k+1), classic.From(slices.Clone(words), k+1)
	case 1:
		return old.FromWithM(words, m+1, k+1), classic.FromWithM(slices.Clone(words), m+1, k+1)
	case 2, 3:
		p := math.Pow(10, -6*random.Float64())
		return old.NewWithEstimates(m/8+1, p), classic.NewWithEstimates(m/8+1, p)
	}
	return old.New(m, k), classic.New(m, k)
}

func TestRandomOperationsAgree(t *testing.T) {
	for seed := range uint64(testkit.Scaled(500)) {
		random := rand.New(rand.NewPCG(seed, 0))
		theirs, ours := randomPair(random)
		same := func(what string, equal bool) {
			if !equal {
				t.Fatalf("seed %d: %s differs", seed, what)
			}
		}
		for range 300 {
			key := make([]byte, random.IntN(50))
			testkit.Must(rand.NewChaCha8([32]byte{byte(random.IntN(3))}).Read(key))
			switch text := string(key); random.IntN(40) / 4 {
			case 0:
				same("Add", theirs.Add(key).Test(key) == ours.Add(key).Test(key))
			case 1:
				same("AddString", theirs.AddString(text).TestString(text) == ours.AddString(text).TestString(text))
			case 2:
				same("TestAndAdd", theirs.TestAndAdd(key) == ours.TestAndAdd(key) && theirs.TestAndAddString(text+"a") == ours.TestAndAddString(text+"a"))
			case 3:
				same("TestOrAdd", theirs.TestOrAdd(key) == ours.TestOrAdd(key) && theirs.TestOrAddString(text+"b") == ours.TestOrAddString(text+"b"))
			case 4:
				locations := old.Locations(key, theirs.K())
				same("Locations", slices.Equal(locations, classic.Locations(key, ours.K())) && theirs.TestLocations(locations) == ours.TestLocations(locations))
			case 5:
				m := theirs.Cap() + random.UintN(2)
				same("Merge", (theirs.Merge(old.New(m, theirs.K()).Add(key)) == nil) == (ours.Merge(classic.New(m, ours.K()).Add(key)) == nil))
			case 6:
				same("Copy", theirs.Copy().Equal(theirs) == ours.Copy().Equal(ours) && theirs.Copy().BitSet().Equal(ours.Copy().BitSet()))
			case 7:
				same("ClearAll", random.IntN(10) > 0 || theirs.ClearAll().Test(key) == ours.ClearAll().Test(key))
			}
			same("Test", theirs.Test(key) == ours.Test(key) && theirs.Test(key) == (ours.ContainsBatch([][]byte{key}, []bool{true}) == 1))
			same("the state", theirs.Cap() == ours.Cap() && theirs.K() == ours.K() &&
				theirs.ApproximatedSize() == ours.ApproximatedSize() && theirs.BitSet().Equal(ours.BitSet()))
			if random.IntN(50) > 0 {
				continue
			}
			for name, e := range encodings {
				fromTheirs, fromOurs := testkit.Must(e.save(theirs)), testkit.Must(e.save(ours))
				fast := new(bloom.BloomFilter)
				theirs, ours = new(old.BloomFilter), new(classic.BloomFilter)
				same(name, bytes.Equal(fromTheirs, fromOurs) && e.load(theirs, fromOurs) == nil && e.load(ours, fromTheirs) == nil)
				same(name+" through package bloom", e.load(fast, fromTheirs) == nil &&
					bytes.Equal(testkit.Must(e.save(fast.Add(key))), testkit.Must(e.save(theirs.Add(key)))))
				ours.Add(key)
			}
		}
	}
}

func TestEstimatesAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 100_000 {
		n, p := 1+random.UintN(1<<random.IntN(40)), math.Pow(2, -float64(random.IntN(400))/10)
		m, k := old.EstimateParameters(n, p)
		if ourM, ourK := classic.EstimateParameters(n, p); ourM != m || ourK != k {
			t.Fatalf("%d keys at %v: got %d and %d, want %d and %d", n, p, ourM, ourK, m, k)
		}
	}
	if got, want := classic.EstimateFalsePositiveRate(5000, 3, 1000), old.EstimateFalsePositiveRate(5000, 3, 1000); got != want {
		t.Errorf("a rate of %v, want %v", got, want)
	}
}

func TestFiltersWithoutKeysLoad(t *testing.T) {
	for name, e := range encodings {
		var f classic.BloomFilter
		if err := e.load(&f, testkit.Must(e.save(old.NewWithEstimates(0, 0.01)))); err != nil || f.TestString("a") {
			t.Errorf("%s: %v", name, err)
		}
	}
	text := testkit.Must(json.Marshal(old.BloomFilter{}))
	if err := json.Unmarshal(text, new(bloom.BloomFilter)); err != nil || !bytes.Equal(text, testkit.Must(json.Marshal(bloom.BloomFilter{}))) {
		t.Errorf("the zero filter: %v", err)
	}
}

func TestOldLibraryRefusesTheBlockedLayout(t *testing.T) {
	for name, e := range encodings {
		for _, n := range []uint{1, 1000, 1e6} {
			data := testkit.Must(e.save(bloom.NewWithEstimates(n, 0.01).AddString("a")))
			var f bloom.BloomFilter
			if e.load(new(old.BloomFilter), data) == nil || e.load(&f, data) != nil || !f.TestString("a") {
				t.Errorf("%s, for %d keys", name, n)
			}
		}
	}
}
