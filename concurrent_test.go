package blocked

import (
	"bytes"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

func together(n int, work func(i int)) {
	var done sync.WaitGroup
	for i := range n {
		done.Add(1)
		go func() {
			defer done.Done()
			work(i)
		}()
	}
	done.Wait()
}

func TestConcurrentSetsTheSameBits(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for name, opts := range optionSets() {
			want, c := testkit.Must(New(2000, 1e-4, opts...)), testkit.Must(NewConcurrent(2000, 1e-4, opts...))
			keys, found := formsOf(&want.core, testkit.Hashes(1, 1000)), make([]bool, 1000)
			want.AddBatch(keys.bytes)
			for i, add := range []func(){
				func() { each(keys.bytes, c.Add) },
				func() { each(keys.strings, c.AddString) },
				func() { each(keys.integers, c.AddUint64) },
				func() { c.AddBatch(keys.bytes) },
				func() { c.AddStringBatch(keys.strings) },
				func() { c.AddUint64Batch(keys.integers) },
				func() { c.AddHashBatch(keys.hashes) },
				func() { each(keys.bytes, func(k []byte) { c.TestAndAdd(k) }) },
				func() { each(keys.strings, func(k string) { c.TestAndAddString(k) }) },
				func() { each(keys.integers, func(k uint64) { c.TestAndAddUint64(k) }) },
				func() { c.TestAndAddBatch(keys.bytes, found) },
				func() { c.TestAndAddStringBatch(keys.strings, found) },
				func() { c.TestAndAddUint64Batch(keys.integers, found) },
				func() { _ = c.Union(want) },
				func() { c.AddHashBatch(testkit.Hashes(2, 500)); _ = c.Union(want); _ = c.Intersect(want) },
				func() { _ = c.UnmarshalBinary(testkit.Must(want.MarshalBinary())) },
				func() { _, _ = c.ReadFrom(bytes.NewReader(testkit.Must(want.MarshalBinary()))) },
			} {
				c.Clear()
				if c.Stats().Fill != 0 {
					t.Fatal("Clear leaves bits")
				}
				add()
				if !c.Equal(want) || !c.shared {
					t.Errorf("%s: way %d sets other bits than Filter.AddBatch", name, i)
				}
			}
			checkProbes(t, name, &c.core, keys, 1000)
			if !bytes.Equal(testkit.Must(c.MarshalBinary()), testkit.Must(want.MarshalBinary())) || c.Stats() != want.Stats() {
				t.Errorf("%s: saves other bytes, or has other statistics", name)
			}
		}
	})
}

func TestBatchTestAndAddEqualsALoop(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for name, opts := range optionSets() {
			loop := testkit.Must(New(300, 0.05, opts...))
			integers := testkit.Hashes(1, 900)
			for i := range integers {
				integers[i] %= 500
			}
			keys, want, count := formsOf(&loop.core, integers), make([]bool, 900), 0
			f, c := testkit.Must(loop.Clone()), testkit.Must(loop.Clone()).ToConcurrent()
			for i, key := range keys.bytes {
				want[i] = loop.TestAndAdd(key)
				count += oneIf(want[i])
			}
			for i, batch := range []func([]bool) int{
				func(found []bool) int { return f.TestAndAddBatch(keys.bytes, found) },
				func(found []bool) int { return f.TestAndAddStringBatch(keys.strings, found) },
				func(found []bool) int { return f.TestAndAddUint64Batch(keys.integers, found) },
				func(found []bool) int { return f.TestAndAddHashBatch(keys.hashes, found) },
				func(found []bool) int { return c.TestAndAddBatch(keys.bytes, found) },
			} {
				f.Clear()
				if found := make([]bool, 900); batch(found) != count || !slices.Equal(found, want) {
					t.Errorf("%s: batch %d answers differently from a loop", name, i)
				}
			}
		}
	})
}

// All goroutines race through the same few keys, round after round, so that they often meet.
func TestOneCallerIsToldAKeyIsNew(t *testing.T) {
	const workers, perRound = 4, 4 * queuedFrom // enough for the paths of large batches
	eachKernel(t, func(t *testing.T) {
		for perKey := 1; perKey <= 2; perKey++ {
			hashes := testkit.Hashes(1, perRound*testkit.Scaled(1000))
			c := testkit.Must(NewConcurrent(uint64(len(hashes)), 1e-6, WithBlocksPerKey(perKey)))
			winners := make([]atomic.Int32, len(hashes))
			var front atomic.Int64
			together(workers, func(worker int) {
				found := make([]bool, perRound)
				for at := front.Load(); at < int64(len(hashes)); at = front.Load() {
					round := hashes[at : at+perRound]
					if worker%2 == 0 {
						c.TestAndAddHashBatch(round, found)
					} else {
						for i, h := range round {
							found[i] = c.TestAndAddHash(h)
						}
					}
					for i, seen := range found {
						winners[int(at)+i].Add(int32(oneIf(!seen)))
					}
					front.CompareAndSwap(at, at+perRound)
				}
			})
			var total uint64
			for i := range winners {
				total += uint64(winners[i].Load())
				if winners[i].Load() > 1 {
					t.Fatalf("%d callers were told that key %d is new", winners[i].Load(), i)
				}
			}
			// A key that nobody is told is new is a false positive; one is allowed on top, as so few are expected.
			testkit.CheckRate(t, max(1, uint64(len(hashes))-total)-1, uint64(len(hashes)), 1e-6)
		}
	})
}

// Writers fill small filters side by side, so that they meet in the same words, while others probe and save.
func TestAddsAreSeenByLaterProbesAndSaves(t *testing.T) {
	const writers, perWriter = 3, 400
	eachKernel(t, func(t *testing.T) {
		for round := range testkit.Scaled(300) {
			c := testkit.Must(NewConcurrent(writers*perWriter, 1e-3, WithBlocksPerKey(1+round%2)))
			hashes := testkit.Hashes(uint64(round), writers*perWriter)
			var added [writers]atomic.Int64
			together(writers+2, func(w int) {
				if w < writers {
					for batch := range slices.Chunk(hashes[w*perWriter:][:perWriter], 1+5*w) {
						c.AddHash(batch[0])
						if len(batch) > 1 {
							c.AddHashBatch(batch[1:])
						}
						added[w].Add(int64(len(batch)))
					}
					return
				}
				for pass := range 12 {
					done := hashes[pass%writers*perWriter:][:added[pass%writers].Load()]
					f := &c.core
					if w == writers {
						var saved Filter
						if err := saved.UnmarshalBinary(testkit.Must(c.MarshalBinary())); err != nil {
							t.Error(err)
							return
						}
						f = &saved.core
						c.Stats()
					}
					if n := f.ContainsHashBatch(done, make([]bool, len(done))); n != len(done) {
						t.Errorf("found %d of %d keys whose add had returned", n, len(done))
					}
				}
			})
			if n := c.ContainsHashBatch(hashes, make([]bool, len(hashes))); n != len(hashes) {
				t.Fatalf("%d keys were lost", len(hashes)-n)
			}
		}
	})
}

// A kernel stores whole blocks. Without the locks, it would undo what another writer has done to the block meanwhile.
func TestWholeBlockStoresUndoNothing(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for round := range uint64(testkit.Scaled(400)) {
			plan := Plan{Capacity: 1, TargetRate: 0.5, Blocks: 8, K: 1, BlocksPerKey: 1 + int(round%2)}
			fresh := func(hashes []uint64) *Filter {
				f := testkit.Must(NewFromPlan(plan))
				f.AddHashBatch(hashes)
				return f
			}
			added, others := testkit.Hashes(round, 600), testkit.Hashes(^round, 300)
			add := func(c *Concurrent) {
				c.AddHashBatch(added[:200])
				c.TestAndAddHashBatch(added[200:400], make([]bool, 200))
				each(added[400:], c.AddHash)
			}
			race := func(c *Concurrent, rival func()) {
				var started atomic.Int32
				together(2, func(i int) {
					for started.Add(1); started.Load() < 2; {
						runtime.Gosched()
					}
					[]func(){func() { add(c) }, rival}[i]()
				})
			}

			c, parts := fresh(nil).ToConcurrent(), []*Filter{}
			for part := range slices.Chunk(others, 10) {
				parts = append(parts, fresh(part))
			}
			race(c, func() { each(parts, func(part *Filter) { _ = c.Union(part) }) })
			if !c.Equal(fresh(slices.Concat(added, others))) {
				t.Fatal("an add and a union have lost each other's bits")
			}

			c = fresh(others).ToConcurrent()
			race(c, c.Clear)
			if most := fresh(added); most.Union(c) != nil || !most.Equal(fresh(added)) {
				t.Fatal("an add has brought back bits that were cleared")
			}
		}
	})
}

func TestLongBatchesEqualALoop(t *testing.T) {
	hashes := testkit.Hashes(1, 1<<16+1000)
	hashes = append(hashes, hashes[1<<16-500:]...)
	loop, want := testkit.Must(New(50_000, 0.01)), make([]bool, len(hashes))
	c := testkit.Must(loop.Clone()).ToConcurrent()
	for i, hash := range hashes {
		want[i] = loop.TestAndAddHash(hash)
	}
	found := make([]bool, len(hashes))
	c.TestAndAddHashBatch(hashes, found)
	if !slices.Equal(found, want) || !c.Equal(loop) {
		t.Error("the answers or the bits differ")
	}
}

func TestWholeFilterMethodsCrossRuns(t *testing.T) {
	keys := testkit.Keys("key", 20000)
	plan := Plan{Capacity: 1, TargetRate: 0.5, Blocks: 3 * 1001, K: 6, BlocksPerKey: 1}
	f, union := testkit.Must(NewFromPlan(plan)), testkit.Must(NewFromPlan(plan))
	f.AddBatch(keys)
	c := testkit.Must(f.Clone()).ToConcurrent()
	if union.Union(c) != nil || union.Intersect(c) != nil || !union.Equal(c) || !testkit.Must(c.Clone()).Equal(f) {
		t.Error("a copy differs")
	}
	wantAll(t, testkit.Must(c.Shrink(7)), keys)
	c.AddHash(^uint64(0))
	if f.Equal(c) {
		t.Error("Equal misses the last block")
	}
	f.ToConcurrent()
	testkit.Panics(t, "never made", func() { f.AddString("moved") })
}
