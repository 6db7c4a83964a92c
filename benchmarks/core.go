package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/benchmarks/internal/harness"
	"github.com/blocked/blocked/benchmarks/internal/keys"
	"github.com/blocked/blocked/benchmarks/internal/limit"
	"github.com/blocked/blocked/internal/cpu"
	"github.com/blocked/blocked/internal/mem"
)

func init() { suites = append(suites, suite{"core", measureCore}) }

// The kinds of work. "Key" is 16 bytes that the filter must hash; half of the probes are present.
const (
	probeHashBatch  = "Probe hashes, batch"
	probeHash       = "Probe hashes, singly"
	probeKeyBatch   = "Probe keys, batch"
	probeKey        = "Probe keys, singly"
	probeURLBatch   = "Probe URLs, batch"
	probeURL        = "Probe URLs, singly"
	absentHashBatch = "Probe absent hashes, batch"
	absentKey       = "Probe absent keys, singly"
	addHashBatch    = "Add hashes, batch"
	addHash         = "Add hashes, singly"
	addKeyBatch     = "Add keys, batch"
	addKey          = "Add keys, singly"
	hashOnly        = "Hash keys"
	probeAllCores   = "Probe hashes, batch, all cores"
	addHashAllCores = "Add hashes, batch, all cores"
	addKeyAllCores  = "Add keys, batch, all cores"
	wholeFilter     = "Whole filter, per block"
)

const (
	ours       = "blocked"
	generic    = "blocked, generic"
	smallPages = "blocked, small pages"
	mapped     = "blocked, mapped"
	theLimit   = "limit"
	onePercent = 0.01
)

func measureCore(r *harness.Run) {
	// Garbage must not pile up beside gigabytes of filters.
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	for i, s := range sizes(r) {
		w := newWorkload(r, s)
		dir := must(os.MkdirTemp("", "benchmarks"))
		urls := keys.Draw(s.drawn, s.keys, 0.5, keys.URL)
		closers := w.addBlocked(urls, dir)
		closers = append(closers, w.addPeers(urls)...)
		w.measure()
		closeAll(closers)
		check(os.RemoveAll(dir))
		w.coreTargets(i == 0)

		// These filters would not fit in memory beside the others.
		debug.FreeOSMemory()
		w.addLowRate(1e-3, 1)
		w.addLowRate(1e-6, 2)
		w.measure()
	}
	r.Charts = map[string]string{"speed.svg": chart(r)}
}

func (w *workload) newBlocked(name string, rate float64, opts ...blocked.Option) (*blocked.Filter, harness.Filter) {
	f := must(blocked.New(w.keys, rate, opts...))
	return f, w.fill(name, f.Plan().Bytes, rate,
		func(s keys.Set) { f.AddHashBatch(s.Hashes) }, func(s keys.Set) { f.ContainsHashBatch(s.Hashes, found) })
}

// Were this inlined, the compiler would not inline Contains into its closure, as it does in a user's loop.
//
//go:noinline
func containsEach(f *blocked.Filter) func(keys.Set) {
	return func(s keys.Set) {
		for i, key := range s.Bytes {
			found[i] = f.Contains(key)
		}
	}
}

func (w *workload) addBlocked(urls keys.Set, dir string) []io.Closer {
	f, about := w.newBlocked(ours, onePercent)
	as := func(name string) harness.Filter {
		return harness.Filter{Name: name, BitsPerKey: about.BitsPerKey, Rate: about.Rate}
	}
	hashBatch := func(s keys.Set) { f.ContainsHashBatch(s.Hashes, found) }
	keyBatch := func(s keys.Set) { f.ContainsBatch(s.Bytes, found) }

	lines := must(mem.Alloc(f.Plan().Bytes()))
	for i := range lines {
		lines[i] = byte(i) // untouched pages would all be the same page of zeros
	}
	w.add(probeHashBatch, harness.Filter{Name: theLimit}, w.half, func(s keys.Set) { limit.Load(lines, s.Hashes) })
	w.add(probeHashBatch, about, w.half, hashBatch)
	w.add(probeHash, about, w.half, func(s keys.Set) {
		for i, h := range s.Hashes {
			found[i] = f.ContainsHash(h)
		}
	})
	w.add(probeKeyBatch, about, w.half, keyBatch)
	w.add(probeKey, about, w.half, containsEach(f))
	w.add(probeURLBatch, about, urls, keyBatch)
	w.add(probeURL, about, urls, containsEach(f))
	w.add(absentHashBatch, about, w.absent, hashBatch)
	w.add(absentKey, about, w.absent, containsEach(f))
	// Adds repeat keys that are there already, which keeps the rate. No filter here branches on that.
	w.add(addHashBatch, about, w.present, func(s keys.Set) { f.AddHashBatch(s.Hashes) })
	w.add(addHash, about, w.present, func(s keys.Set) {
		for _, h := range s.Hashes {
			f.AddHash(h)
		}
	})
	w.add(addKeyBatch, about, w.present, func(s keys.Set) { f.AddBatch(s.Bytes) })
	w.add(addKey, about, w.present, func(s keys.Set) {
		for _, key := range s.Bytes {
			f.Add(key)
		}
	})
	hashes := make([]uint64, keys.Batch)
	w.add(hashOnly, harness.Filter{Name: "XXH3"}, w.half, func(s keys.Set) {
		for i, key := range s.Bytes {
			hashes[i] = xxh3.Hash(key)
		}
	})

	w.addAllCores(probeAllCores, about, w.half, func(s keys.Set, found []bool) { f.ContainsHashBatch(s.Hashes, found) })
	many := keys.Draw(max(w.drawn, harness.Pick(w.run, 0, 1<<20, 1<<20)), w.keys, 1, keys.Short)
	parallel := func(work string, pass func()) {
		w.cases = append(w.cases, harness.Case{Work: work, Filter: about, Keys: len(many.Hashes), Prepare: pass, Pass: pass})
	}
	parallel(addHashAllCores, func() { f.AddHashBatchParallel(many.Hashes) })
	parallel(addKeyAllCores, func() { f.AddBatchParallel(many.Bytes) })

	path := filepath.Join(dir, "filter")
	check(f.WriteFile(path))
	m := must(blocked.Open(path, blocked.WithPreload()))
	w.add(probeHashBatch, as(mapped), w.half, func(s keys.Set) { m.ContainsHashBatch(s.Hashes, found) })
	saved, release := onSmallPages(path)
	view := must(blocked.View(saved))
	w.add(probeHashBatch, as(smallPages), w.half, func(s keys.Set) { view.ContainsHashBatch(s.Hashes, found) })

	was := cpu.UseSIMD
	cpu.UseSIMD = false
	plain := must(f.Clone())
	cpu.UseSIMD = was
	w.add(probeHashBatch, as(generic), w.half, func(s keys.Set) { plain.ContainsHashBatch(s.Hashes, found) })
	w.add(probeKey, as(generic), w.half, containsEach(plain))

	whole := func(name string, pass func()) {
		blocks := int(f.Plan().Blocks)
		w.cases = append(w.cases, harness.Case{
			Work: wholeFilter, Filter: harness.Filter{Name: name}, Keys: blocks, Prepare: pass, Pass: pass,
			Passes: harness.Pick(w.run, 0, 1<<16, 1<<16) / blocks,
		})
	}
	whole("copy, for comparison", func() { copy(lines, saved) })
	whole("Stats", func() { f.Stats() })
	whole("Union", func() { check(f.Union(plain)) })
	whole("Verify", func() { check(m.Verify()) })
	return []io.Closer{m, release}
}

type closer func()

func (c closer) Close() error {
	c()
	return nil
}

// onSmallPages reads a file into fresh memory for which nobody has asked for huge pages.
func onSmallPages(path string) ([]byte, closer) {
	file := must(os.Open(path))
	defer file.Close()
	data, release, err := mem.Scratch(int(must(file.Stat()).Size()))
	check(err)
	must(io.ReadFull(file, data))
	return data, release
}

func (w *workload) addLowRate(rate float64, blocksPerKey int) {
	name := fmt.Sprintf("blocked at %.0e, %d per key", rate, blocksPerKey)
	if !w.run.Wants(w.name, probeHashBatch, name) {
		return
	}
	f, about := w.newBlocked(name, rate, blocked.WithBlocksPerKey(blocksPerKey))
	hashBatch := func(s keys.Set) { f.ContainsHashBatch(s.Hashes, found) }
	w.add(probeHashBatch, about, w.half, hashBatch)
	w.add(absentHashBatch, about, w.absent, hashBatch)
	w.add(probeKeyBatch, about, w.half, func(s keys.Set) { f.ContainsBatch(s.Bytes, found) })
	w.add(probeKey, about, w.half, containsEach(f))
	w.add(addHashBatch, about, w.present, func(s keys.Set) { f.AddHashBatch(s.Hashes) })
}

func (w *workload) coreTargets(inL2 bool) {
	r, size := w.run, w.name
	pick := func(l2, beyond float64) float64 {
		if inL2 {
			return l2
		}
		return beyond
	}
	probe, add, keyBatch := w.time(probeHashBatch, ours), w.time(addHashBatch, ours), w.time(probeKeyBatch, ours)
	peerProbe := best(w.time(probeHashBatch, arrowGo), w.time(probeHash, arrowGo, parquetGo))
	peerAdd := best(w.time(addHashBatch, arrowGo, parquetGo), w.time(addHash, arrowGo, parquetGo))

	boostBest := func(batch, single string) float64 {
		return best(w.time(batch, boost32, boost64), w.time(single, boost32, boost64))
	}

	r.Faster(size, "Probing keys in batches, to bits-and-blooms", keyBatch, w.time(probeKey, bitsAndBlooms), pick(8, 15))
	r.Faster(size, "Probing keys one by one, to bits-and-blooms", w.time(probeKey, ours), w.time(probeKey, bitsAndBlooms), 2.5)
	r.Faster(size, "Probing keys one by one with no assembly, to bits-and-blooms", w.time(probeKey, generic), w.time(probeKey, bitsAndBlooms), 2.5)
	r.Faster(size, "Probing hashes in batches, to the fastest Go peer", probe, peerProbe, pick(1.6, 5))
	r.Faster(size, "Adding hashes in batches, to the fastest Go peer", add, peerAdd, pick(1/1.3, 2))
	r.Faster(size, "Probing hashes in batches, to Boost.Bloom at its fastest", probe, boostBest(probeHashBatch, probeHash), 1/1.1)
	r.Faster(size, "Adding hashes in batches, to Boost.Bloom at its fastest", add, boostBest(addHashBatch, addHash), 1/1.1)
	r.Faster(size, "Probing keys one by one, to parquet-go", w.time(probeKey, ours), w.time(probeKey, parquetGo), 1)
	r.Faster(size, "Probing hashes one by one, to parquet-go", w.time(probeHash, ours), w.time(probeHash, parquetGo), 1)
	r.Faster(size, "Adding keys one by one, to parquet-go", w.time(addKey, ours), w.time(addKey, parquetGo), 1)

	r.Internally(func() {
		r.AtMost(size, "Hash batch probe, to a loop that only loads the lines", probe, w.time(probeHashBatch, theLimit), 1.3)
		if hashing := w.time(hashOnly, "XXH3"); hashing > 0 && probe > 0 {
			r.AtMost(size, "Key batch probe, to hashing plus hash batch", keyBatch, hashing+probe, 1.25)
		}
		r.AtMost(size, "Mapped, to heap on small pages", w.time(probeHashBatch, mapped), w.time(probeHashBatch, smallPages), 1.15)
	})
}
