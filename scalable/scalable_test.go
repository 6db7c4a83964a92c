package scalable

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/testkit"
)

// internal/kindtest has the tests that all kinds share.

func holds(f *core, hashes []uint64) bool {
	return f.ContainsHashBatch(hashes, make([]bool, len(hashes))) == len(hashes)
}

// The twin takes the same keys one at a time, and is never saved.
func TestRandomOperationsLoseNoKey(t *testing.T) {
	for seed := range uint64(testkit.Scaled(20)) {
		random, pool := rand.New(rand.NewPCG(seed, 0)), testkit.Hashes(seed, 30_000)
		f, twin := testkit.Must(New(seed*50, 0.05)), testkit.Must(New(seed*50, 0.05))
		var added []uint64
		for range 30 {
			batch := make([]uint64, random.IntN(1500))
			want, found := make([]bool, len(batch)), make([]bool, len(batch))
			for i := range batch {
				batch[i] = pool[random.IntN(len(pool))]
				want[i] = testkit.Must(twin.TryTestAndAddHash(batch[i]))
			}
			adder := &f.core
			if random.IntN(3) == 0 {
				adder = &f.ToConcurrent().core
			}
			if n, err := adder.TryTestAndAddHashBatch(batch, found); n != len(batch) || err != nil || !slices.Equal(found, want) {
				t.Fatalf("seed %d: a batch differs from a loop: %d, %v", seed, n, err)
			}
			saved := testkit.Must(container.Marshal(adder, 0))
			added = append(added, batch...)
			if f.UnmarshalBinary(saved) != nil || !holds(&f.core, added) || !bytes.Equal(saved, testkit.Must(twin.MarshalBinary())) {
				t.Fatalf("seed %d: a key is absent, or the bytes differ", seed)
			}
		}
		f.Clear()
		if f.Stats().Parts != 1 || f.Stats().Fill != 0 || testkit.Must(f.TryAddHashBatch(added)) != len(added) || !holds(&f.core, added) {
			t.Fatalf("seed %d: after Clear: %+v", seed, f.Stats())
		}
	}
}

func TestRateAfterGrowingTenThousandFold(t *testing.T) {
	keys, absent := testkit.Hashes(1, testkit.Scaled(10_000*minStage)), testkit.Hashes(2, testkit.Scaled(2_000_000))
	for _, rate := range []float64{0.2, 0.01, 1e-4} {
		f := testkit.Must(New(minStage, rate))
		testkit.Must(f.TryAddHashBatch(keys))
		testkit.CheckRate(t, uint64(f.ContainsHashBatch(absent, make([]bool, len(absent)))), uint64(len(absent)), rate)
		room := f.series().room.Load()
		testkit.Must(f.TryAddHashBatch(keys))
		if !holds(&f.core, keys) || f.series().room.Load() != room {
			t.Error("a key is absent, or duplicates used room")
		}
	}
}

func TestCapLosesNothing(t *testing.T) {
	const limit = 50_000
	f, keys := testkit.Must(New(0, 0.01, WithMaxBytes(limit))), testkit.Hashes(1, 100_000)
	n, err := f.TryAddHashBatch(keys)
	if bytes := f.Stats().Bytes; !errors.Is(err, blocked.ErrFull) || !holds(&f.core, keys[:n]) || f.ContainsHash(keys[n]) || bytes > limit || bytes < 0.98*limit {
		t.Fatalf("%d keys in %d bytes: %v", n, bytes, err)
	}
	saved := testkit.Must(f.MarshalBinary())
	loaded := testkit.Must(Read(bytes.NewReader(saved)))
	if loaded.TryAddHash(keys[0]) != nil || !errors.Is(loaded.TryAddHash(keys[n]), blocked.ErrFull) {
		t.Error("a full filter must take old keys, and only those")
	}
	if _, err := testkit.Must(Read(bytes.NewReader(saved), WithMaxBytes(0))).TryAddHashBatch(keys); err != nil {
		t.Errorf("with the cap lifted: %v", err)
	}
	if _, err := Read(bytes.NewReader(saved), WithMaxBytes(limit/2)); !errors.Is(err, blocked.ErrTooLarge) {
		t.Errorf("with a lower cap: %v", err)
	}
	if _, err := New(1e6, 0.01, WithMaxBytes(limit)); !errors.Is(err, blocked.ErrInvalid) {
		t.Errorf("a first stage past the cap: %v", err)
	}
}

func TestOneWinnerWhileGrowingAndSaving(t *testing.T) {
	c, keys := testkit.Must(NewConcurrent(0, 1e-9)), testkit.Hashes(1, testkit.Scaled(200_000))
	wins := make([]atomic.Int32, len(keys))
	var (
		done  sync.WaitGroup
		added atomic.Int64
	)
	for worker := range 4 {
		done.Add(1)
		go func() {
			defer done.Done()
			found := make([]bool, 1+33*worker)
			for at := 0; at < len(keys); at += len(found) {
				n := testkit.Must(c.TryTestAndAddHashBatch(keys[at:min(at+len(found), len(keys))], found))
				for i, seen := range found[:n] {
					if !seen {
						wins[at+i].Add(1)
					}
				}
				added.Store(int64(at + n))
			}
		}()
	}
	for range 20 {
		var loaded Concurrent
		before := added.Load()
		if err := loaded.UnmarshalBinary(testkit.Must(c.MarshalBinary())); err != nil || !holds(&loaded.core, keys[:before]) || loaded.locks == nil {
			t.Errorf("a save lost keys: %v", err)
		}
	}
	done.Wait()
	for i := range wins {
		if n := wins[i].Load(); n != 1 {
			t.Fatalf("key %d has %d winners", i, n)
		}
	}
}
