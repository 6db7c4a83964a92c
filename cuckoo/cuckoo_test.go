package cuckoo

import (
	"errors"
	"slices"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/testkit"
)

func TestCapacityIsAcceptedForEverySeed(t *testing.T) {
	keys := testkit.Keys("key", 20_000)
	for _, capacity := range []int{1, 2, 5, 9, 17, 40, 100, 333, 1000, 4000, 20_000} {
		for seed := range uint64(testkit.Scaled(1000)) {
			for _, rate := range []float64{0.5, 0.002} {
				f := testkit.Must(New(uint64(capacity), rate, blocked.WithSeed(seed)))
				if n, err := f.TryAddBatch(keys[:capacity]); err != nil {
					t.Fatalf("seed %d, rate %g: %d keys of %d: %v", seed, rate, n, capacity, err)
				}
			}
		}
	}
}

func TestLargeFilterKeepsItsRateUntilItIsFull(t *testing.T) {
	capacity := testkit.Scaled(2_000_000)
	keys, absent := testkit.Hashes(1, 11*capacity/10), testkit.Hashes(2, capacity)
	for _, rate := range []float64{0.04, 0.002, 1e-5} {
		f, found := testkit.Must(New(uint64(capacity), rate)), make([]bool, len(keys))
		n, err := f.TryAddHashBatch(keys)
		if fill := f.Stats().Fill; !errors.Is(err, blocked.ErrFull) || n < capacity || fill < 0.96 || f.ContainsHashBatch(keys[:n], found) != n {
			t.Errorf("at %g: full at %.3f, or a key is absent: %v", rate, fill, err)
		}
		testkit.CheckRate(t, uint64(f.ContainsHashBatch(absent, found)), uint64(len(absent)), rate)
	}
}

func TestSizeAtTenMillionKeys(t *testing.T) {
	if bits := 8 * float64(testkit.Must(BytesFor(1e7, 0.002))) / 1e7; bits > 13 {
		t.Errorf("%.2f bits per key", bits)
	}
}

func TestOtherBucketUndoesItself(t *testing.T) {
	for _, buckets := range []uint64{1, 2, 3, 1000, maxBuckets - 1, maxBuckets} {
		l := newLayout(buckets, 32)
		for _, hash := range append(testkit.Hashes(buckets, 1000), 0, 1<<64-1) {
			first, fingerprint := l.locate(hash)
			if second := l.other(first, fingerprint); second >= buckets || l.other(second, fingerprint) != first || fingerprint-1 >= l.mask {
				t.Fatalf("%d buckets, hash %x", buckets, hash)
			}
		}
	}
}

func TestOneKeyGoesInEightTimes(t *testing.T) {
	f := testkit.Must(New(1000, 0.001))
	if n, err := f.TryAddUint64Batch(make([]uint64, 20)); n != 8 || !errors.Is(err, errCopies) {
		t.Errorf("%d times: %v", n, err)
	}
	if n := f.RemoveUint64Batch(make([]uint64, 20), make([]bool, 20)); n != 8 {
		t.Errorf("removed %d times", n)
	}
}

func TestKeysSortedByHashAreNotSkewed(t *testing.T) {
	for _, n := range []int{100, 5000, testkit.Scaled(1_000_000)} {
		for _, room := range []uint64{1, 2} {
			for _, rate := range []float64{0.05, 1e-4} {
				f := testkit.Must(New(room*uint64(n), rate))
				testkit.Must(f.TryAddHashBatch(slices.Sorted(slices.Values(testkit.Hashes(1, n)))))
				if f.Stats().Skewed {
					t.Errorf("%d keys at %g, with room for %d times as many", n, rate, room)
				}
			}
		}
	}
}

func TestBatchesEqualSingleProbesAtEveryWidth(t *testing.T) {
	keys := testkit.Hashes(1, 1001)
	found := make([]bool, len(keys))
	for rate := 0.9; rate > 1e-8; rate /= 2 {
		f := testkit.Must(New(500, rate))
		testkit.Must(f.TryAddHashBatch(keys[250:750]))
		f.ContainsHashBatch(keys, found)
		for i, key := range keys {
			if found[i] != f.ContainsHash(key) {
				t.Fatalf("width %d: the batch says %t for key %d", f.width, found[i], i)
			}
		}
	}
}
