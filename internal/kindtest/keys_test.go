package kindtest

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/testkit"
)

func integers(from, n int) (values []uint64, keys [][]byte) {
	for i := range n {
		values, keys = append(values, uint64(from+i)), append(keys, binary.LittleEndian.AppendUint64(nil, uint64(from+i)))
	}
	return values, keys
}

func TestEveryFormOfAKeyGetsTheSameAnswer(t *testing.T) {
	eachType(t, func(t *testing.T, k kind) {
		// The largest filter is past the size from which batches prefetch.
		for _, n := range []int{0, 1, 2, 63, 1025, 300_000} {
			if testing.Short() && n > 1025 {
				n = 5000
			}
			values, keys := integers(0, n+min(n, 3000))
			f := testkit.Must(k.build(uint64(n), 0.01, keys[:n], blocked.WithSeed(3)))
			values, keys = values[max(0, n-3000):], keys[max(0, n-3000):]
			want, count, hashes := make([]bool, len(keys)), 0, make([]uint64, len(keys))
			for i, key := range keys {
				want[i], hashes[i] = f.Contains(key), f.Hash(key)
				if want[i] {
					count++
				}
				if values[i] < uint64(n) && !want[i] || f.HashString(string(key)) != hashes[i] ||
					f.ContainsString(string(key)) != want[i] || f.ContainsUint64(values[i]) != want[i] || f.ContainsHash(hashes[i]) != want[i] {
					t.Fatalf("%d keys: key %d", n, values[i])
				}
			}
			texts, found := testkit.Strings(keys), make([]bool, len(keys))
			for i, batch := range []func() int{
				func() int { return f.ContainsBatch(keys, found) },
				func() int { return f.ContainsStringBatch(texts, found) },
				func() int { return f.ContainsUint64Batch(values, found) },
				func() int { return f.ContainsHashBatch(hashes, found) },
			} {
				for j := range found {
					found[j] = !want[j]
				}
				if batch() != count || !slices.Equal(found, want) || testing.AllocsPerRun(1, func() { batch() }) > 0 {
					t.Errorf("%d keys: batch form %d differs, or allocates", n, i)
				}
			}
		}
	})
}

func TestMeasuredRates(t *testing.T) {
	eachType(t, func(t *testing.T, k kind) {
		_, sequential := integers(0, testkit.Scaled(100_000))
		absent := make([]uint64, testkit.Scaled(2_000_000))
		for i := range absent {
			absent[i] = uint64(len(sequential) + i)
		}
		for _, rate := range []float64{0.3, 0.01, 1.0 / 256, 0.002, 1e-4} {
			for _, keys := range [][][]byte{sequential, append(testkit.Keys("https://example.com/a/long/prefix/", len(sequential)-1), nil)} {
				f := testkit.Must(k.build(uint64(len(keys)), rate, keys))
				passed := uint64(f.ContainsUint64Batch(absent, make([]bool, len(absent))))
				testkit.CheckRate(t, passed, uint64(len(absent)), rate)

				s := f.Stats()
				testkit.CheckRate(t, passed, uint64(len(absent)), s.Rate)
				if hits(f, keys) != len(keys) || s.OverCapacity || s.TargetRate != rate || math.Abs(float64(s.Count)/float64(len(keys))-1) > 0.02+rate {
					t.Errorf("at %g: a key is absent, or the statistics are wrong: %+v", rate, s)
				}
			}
		}
	})
}

func TestBadArguments(t *testing.T) {
	eachType(t, func(t *testing.T, k kind) {
		keys := testkit.Keys("key", 10)
		for _, rate := range []float64{0, 1, 2, -0.1, math.NaN(), 1e-30} {
			if _, err := k.build(1000, rate, keys); !errors.Is(err, blocked.ErrInvalid) {
				t.Errorf("a rate of %v: %v", rate, err)
			}
		}
		if _, err := k.build(10, 0.01, keys, blocked.WithPreload()); !errors.Is(err, blocked.ErrInvalid) {
			t.Errorf("a loader's option: %v", err)
		}
		for _, capacity := range []uint64{1 << 41, math.MaxUint64} {
			if _, err := k.build(capacity, 0.01, nil); !errors.Is(err, blocked.ErrTooLarge) && !k.static() {
				t.Errorf("a capacity of %d: %v", capacity, err)
			}
		}
		f := testkit.Must(k.build(10, 0.01, keys))
		testkit.Panics(t, "result slice", func() { f.ContainsBatch(keys, make([]bool, 9)) })
		if k.name != "window" && k.name != "growing" { // their rows give a clock, and so no zero filter
			testkit.Panics(t, "never made", func() { k.zero().Contains(nil) })
		}
	})
}
