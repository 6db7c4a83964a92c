package bloom

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/classic"
	"github.com/blocked/blocked/internal/testkit"
)

var goldenKeys = testkit.Keys("Key", 200)

func golden(name string) (data []byte, f *BloomFilter) {
	data, f = testkit.Must(os.ReadFile("../testdata/v1/"+name)), new(BloomFilter)
	return data, testkit.Must(f, f.UnmarshalBinary(data))
}

func filled(f *BloomFilter, keys [][]byte) *BloomFilter {
	for _, key := range keys {
		f.Add(key)
	}
	return f
}

func hits(f *BloomFilter, keys [][]byte) int { return f.ContainsBatch(keys, make([]bool, len(keys))) }

func TestGoldenFiles(t *testing.T) {
	for _, name := range []string{"classic.bin", "bloom.bin"} {
		data, f := golden(name)
		var again BloomFilter
		if err := json.Unmarshal(testkit.Must(json.Marshal(f)), &again); err != nil || !again.Equal(f) {
			t.Errorf("%s, through JSON: %v", name, err)
		}
		if hits(f, goldenKeys) != 200 || !bytes.Equal(testkit.Must(f.MarshalBinary()), data) || f.TestAndAddString("new") || !f.TestString("new") {
			t.Errorf("%s changed in loading", name)
		}
	}
	data, _ := golden("bloom.bin")
	if !bytes.Equal(testkit.Must(filled(NewWithEstimates(200, 0.01), goldenKeys).MarshalBinary()), data) {
		t.Error("the same keys now give other bytes")
	}
	if err := new(classic.BloomFilter).UnmarshalBinary(data); !errors.Is(err, blocked.ErrKind) {
		t.Errorf("package classic, on the blocked layout: %v", err)
	}
	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 1
		cut := new(BloomFilter).UnmarshalBinary(data[:i])
		if cut == nil || errors.Is(cut, io.EOF) != (i == 0) || new(BloomFilter).UnmarshalBinary(flipped) == nil {
			t.Fatalf("damage at byte %d: %v", i, cut)
		}
	}
}

func TestMeasuredRates(t *testing.T) {
	absent := testkit.Keys("absent", testkit.Scaled(1e6))
	check := func(f *BloomFilter, n int, rate float64) {
		keys := testkit.Keys("key", n)
		if hits(filled(f, keys), keys) != n {
			t.Fatal("an added key is absent")
		}
		testkit.CheckRate(t, uint64(hits(f, absent)), uint64(len(absent)), rate)
	}
	for _, p := range []float64{0.9, 0.5, 0.26, 0.1, 0.0156, 0.01, 1e-3, 1e-4} {
		check(NewWithEstimates(50_000, p), 50_000, p)
	}
	for _, k := range []uint{1, 2, 5, 13} {
		check(New(1e6, k), int(1e6*math.Ln2/float64(k)), math.Ldexp(1, -int(k)))
	}
}

func TestEveryEstimateIsDeliveredAndMerges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range testkit.Scaled(500) {
		n, p := uint(math.Pow(10, 5*random.Float64())), 0.5*math.Pow(10, -9*random.Float64())
		f := NewWithEstimates(n, p).AddString("a")
		if rate := f.fast.Plan().RateAt(uint64(n)); rate > p {
			t.Errorf("%d keys at %g: the rate is %g", n, p, rate)
		}
		if err := f.Merge(New(f.Cap(), f.K()).AddString("b")); err != nil || !f.TestString("b") {
			t.Errorf("%d keys at %g: %v", n, p, err)
		}
	}
	if f := New(1000, 100).AddString("a"); f.fast != nil || !f.TestString("a") {
		t.Error("a rate that no blocked filter has did not give a classic one")
	}
}

// A saved filter merges only with a new one of the same size.
func TestSizesNeverChange(t *testing.T) {
	for _, want := range []struct{ m, k, saved uint }{
		{2505912, 2, 372960}, {9585059, 7, 1266336}, {14377588, 10, 1971424}, {19170117, 14, 2518432}, {43132763, 30, 5674848},
	} {
		if got := testkit.Must(New(want.m, want.k).WriteTo(io.Discard)); got != int64(want.saved) {
			t.Errorf("got %d bytes for %v", got, want)
		}
	}
}

func TestMergeAcrossLayouts(t *testing.T) {
	data, stored := golden("classic.bin")
	f := NewWithEstimates(200, 0.01)
	if err := f.Merge(stored); err != nil || !bytes.Equal(testkit.Must(f.MarshalBinary()), data) {
		t.Fatalf("an empty filter did not take on the old layout: %v", err)
	}
	f.AddString("own")
	if stored.TestString("own") {
		t.Error("the two share memory")
	}
	emptied := stored.Copy().ClearAll()
	if err := emptied.Merge(New(stored.Cap(), stored.K())); err != nil || emptied.fast != nil {
		t.Errorf("an empty argument changed the layout: %v", err)
	}
	if zero := new(BloomFilter); !zero.Copy().Equal(zero) {
		t.Error("the zero filter and its copy differ")
	}
	used := NewWithEstimates(200, 0.01).AddString("own")
	for _, err := range []error{used.Merge(stored), stored.Merge(used), New(64, 2).Merge(stored)} {
		if !errors.Is(err, blocked.ErrIncompatible) {
			t.Errorf("got %v", err)
		}
	}
	if err := stored.Merge(New(stored.Cap(), stored.K())); err != nil || hits(stored, goldenKeys) != 200 || !used.TestString("own") {
		t.Errorf("a key was lost: %v", err)
	}
}

// New(f.Cap(), f.K()) would take the memory that such a file names.
func TestAFalseMIsRefused(t *testing.T) {
	small := testkit.Must(blocked.New(100, 0.01, blocked.WithMetadata(dimensions(1<<30, 7))))
	data := testkit.Must((&BloomFilter{fast: small}).MarshalBinary())
	if err := new(BloomFilter).UnmarshalBinary(data); !errors.Is(err, blocked.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

// FuzzLoad covers package classic's readers too.
func FuzzLoad(f *testing.F) {
	for _, name := range []string{"classic.bin", "bloom.bin"} {
		data, filter := golden(name)
		f.Add(data)
		f.Add(testkit.Must(json.Marshal(filter)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var binary, streamed, text BloomFilter
		_, streamErr := streamed.ReadFrom(io.MultiReader(bytes.NewReader(data)))
		if err := binary.UnmarshalBinary(data); (err == nil) != (streamErr == nil) || !binary.Equal(&streamed) {
			t.Fatalf("the readers disagree: %v; %v", err, streamErr)
		}
		_ = text.UnmarshalJSON(data) // after an error it stays the zero filter
		for _, loaded := range []*BloomFilter{&binary, &text} {
			if loaded.Cap() == 0 {
				continue
			}
			var again BloomFilter
			loaded.Add(data).ApproximatedSize()
			if err := again.UnmarshalBinary(testkit.Must(loaded.MarshalBinary())); err != nil || hits(&again, [][]byte{data}) != 1 {
				t.Fatalf("an added key was lost: %v", err)
			}
		}
	})
}
