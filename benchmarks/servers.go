package main

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	bab "github.com/bits-and-blooms/bloom/v3"
	"github.com/cockroachdb/pebble/v2"
	pebblebloom "github.com/cockroachdb/pebble/v2/bloom"

	"github.com/blocked/blocked"
	blockedpebble "github.com/blocked/blocked/adapters/pebble"
	"github.com/blocked/blocked/benchmarks/internal/harness"
	"github.com/blocked/blocked/benchmarks/internal/keys"
	"github.com/blocked/blocked/reload"
)

func init() { suites = append(suites, suite{"servers", measureServers}) }

const (
	concurrent    = "Concurrent"
	behindMutex   = "bits-and-blooms behind a mutex"
	reloadHandle  = "reload handle"
	sharedAdd     = "Add keys, singly, all cores"
	sharedTestAdd = "TestAndAdd keys, singly, all cores"
	tableProbe    = "Probe a table"
	tableBatch    = "Probe a table, in batches"
	tableHash     = "Probe a table by hash, singly"
	readyHashes   = "ready hashes"
	tableBuild    = "Build a table"
	tenFilters    = "Probe one key in ten filters"
)

func measureServers(r *harness.Run) {
	for _, s := range cachedSizes(r) {
		w := newWorkload(r, s)
		dir := must(os.MkdirTemp("", "benchmarks"))
		handle := w.addSharedProbes(filepath.Join(dir, "filter"))
		w.addSharedAdds()
		w.addGroup()
		w.addTableBatches()
		for _, bits := range []int{10, 16} {
			w.addPolicy(fmt.Sprint("blocked at ", bits), must(blockedpebble.NewPolicy(float64(bits))))
			w.addPolicy(fmt.Sprint("pebble at ", bits), pebblebloom.FilterPolicy(bits))
		}
		w.measure()
		check(handle.Close())
		check(os.RemoveAll(dir))
		w.serverRatios()
	}
}

func (w *workload) serverRatios() {
	const toMutex, toPlain = ", to " + behindMutex, ", to a plain filter"
	r, size := w.run, w.name
	toPebble := func(doing, work string, bits int) {
		r.Faster(size, fmt.Sprintf("%s, at %d bits per key, to Pebble's filter", doing, bits),
			w.time(work, fmt.Sprint("blocked at ", bits)), w.time(work, fmt.Sprint("pebble at ", bits)), 1)
	}
	tableRatios := func(bits int) {
		toPebble("Building a table's filter", tableBuild, bits)
		toPebble("Probing a table one key at a time", tableProbe, bits)
	}
	mutexBest := best(w.time(addKeyAllCores, behindMutex), w.time(sharedAdd, behindMutex))

	r.Faster(size, "Adding keys in batches from all cores"+toMutex, w.time(addKeyAllCores, concurrent), mutexBest, harness.Unbounded)
	r.Faster(size, "Adding keys one by one from all cores"+toMutex, w.time(sharedAdd, concurrent), w.time(sharedAdd, behindMutex), 4)
	tableRatios(10)
	r.Faster(size, "Probing a table in batches, at 10 bits per key, to Pebble's filter", w.time(tableBatch, "keys"), w.time(tableProbe, "pebble at 10"), harness.Unbounded)
	r.AtMost(size, "Probing a `Concurrent` in batches"+toPlain, w.time(probeKeyBatch, concurrent), w.time(probeKeyBatch, ours), 1.15)
	r.AtMost(size, "Probing a `Concurrent` one key at a time"+toPlain, w.time(probeKey, concurrent), w.time(probeKey, ours), 1.15)
	r.AtMost(size, "Probing through a reload handle in batches"+toPlain, w.time(probeKeyBatch, reloadHandle), w.time(probeKeyBatch, ours), 1.1)
	r.AtMost(size, "Probing through a reload handle one key at a time"+toPlain, w.time(probeKey, reloadHandle), w.time(probeKey, ours), harness.Unbounded)
	r.Faster(size, "Probing ten filters as a `Group`, to a loop over them", w.time(tenFilters, "Group"), w.time(tenFilters, "a loop"), 1)

	r.Internally(func() {
		tableRatios(16)
		r.Faster(size, "Probing a table for hashes in batches, to one hash at a time", w.time(tableBatch, readyHashes), w.time(tableHash, readyHashes), 2)
	})
}

func (w *workload) addSharedProbes(path string) *reload.Handle[*blocked.Mapped] {
	f, _ := w.newBlocked(ours, onePercent)
	c := must(f.Clone()).ToConcurrent()
	check(f.WriteFile(path))
	handle := must(reload.Open(path, blocked.Open, reload.Config{}))
	secret := must(blocked.New(w.keys, onePercent, blocked.WithSecret([16]byte{1})))
	keys.Each(0, w.keys, func(s keys.Set) { secret.AddBatch(s.Bytes) })

	w.add(probeKeyBatch, harness.Filter{Name: ours}, w.half, func(s keys.Set) { f.ContainsBatch(s.Bytes, found) })
	w.add(probeKeyBatch, harness.Filter{Name: concurrent}, w.half, func(s keys.Set) { c.ContainsBatch(s.Bytes, found) })
	w.add(probeKeyBatch, harness.Filter{Name: reloadHandle}, w.half, func(s keys.Set) { handle.ContainsBatch(s.Bytes, found) })
	w.add(probeKeyBatch, harness.Filter{Name: "with a secret"}, w.half, func(s keys.Set) { secret.ContainsBatch(s.Bytes, found) })
	w.add(probeKey, harness.Filter{Name: ours}, w.half, containsEach(f))
	w.add(probeKey, harness.Filter{Name: concurrent}, w.half, func(s keys.Set) {
		for i, key := range s.Bytes {
			found[i] = c.Contains(key)
		}
	})
	w.add(probeKey, harness.Filter{Name: reloadHandle}, w.half, func(s keys.Set) {
		for i, key := range s.Bytes {
			found[i] = handle.Contains(key)
		}
	})
	return handle
}

func (w *workload) addSharedAdds() {
	fresh := keys.Draw(int(min(w.keys, 1<<19)), w.keys, 0, keys.Short)
	add := func(work, name string, empty func(), call func(keys.Set)) {
		w.cases = append(w.cases, harness.Case{Work: work, Filter: harness.Filter{Name: name}, Keys: len(fresh.Bytes), Prepare: empty, Pass: func() {
			onAllCores(fresh, func(_ int, share keys.Set) { share.Batches(call) })
		}})
	}
	c := must(blocked.NewConcurrent(w.keys, onePercent))
	add(sharedAdd, concurrent, c.Clear, func(s keys.Set) {
		for _, key := range s.Bytes {
			c.Add(key)
		}
	})
	add(sharedTestAdd, concurrent, c.Clear, func(s keys.Set) {
		for _, key := range s.Bytes {
			c.TestAndAdd(key)
		}
	})
	add(addKeyAllCores, concurrent, c.Clear, func(s keys.Set) { c.AddBatch(s.Bytes) })

	var lock sync.Mutex
	theirs := bab.NewWithEstimates(uint(w.keys), onePercent)
	add(sharedAdd, behindMutex, func() { theirs.ClearAll() }, func(s keys.Set) {
		for _, key := range s.Bytes {
			lock.Lock()
			theirs.Add(key)
			lock.Unlock()
		}
	})
	add(addKeyAllCores, behindMutex, func() { theirs.ClearAll() }, func(s keys.Set) {
		lock.Lock()
		defer lock.Unlock()
		for _, key := range s.Bytes {
			theirs.Add(key)
		}
	})
}

func (w *workload) addGroup() {
	one, _ := w.newBlocked(ours, onePercent)
	var filters []*blocked.Filter
	var sources []blocked.Source
	for range 10 {
		f := must(one.Clone())
		filters, sources = append(filters, f), append(sources, f)
	}
	group, few := must(blocked.NewGroup(sources...)), w.half.Slice(0, min(w.drawn, 1<<17))
	w.add(tenFilters, harness.Filter{Name: "Group"}, few, func(s keys.Set) {
		for _, key := range s.Bytes {
			group.Contains(key, found)
		}
	})
	w.add(tenFilters, harness.Filter{Name: "a loop"}, few, func(s keys.Set) {
		for _, key := range s.Bytes {
			for i, f := range filters {
				found[i] = f.Contains(key)
			}
		}
	})
}

func (w *workload) addTableBatches() {
	byKey, byHash := must(blocked.NewTableBuilder(10)), must(blocked.NewTableBuilder(10))
	keys.Each(0, w.keys, func(s keys.Set) {
		for i, key := range s.Bytes {
			byKey.Add(key)
			byHash.AddHash(s.Hashes[i])
		}
	})
	ofKeys, ofHashes := must(byKey.Finish(nil)), must(byHash.Finish(nil))
	w.add(tableBatch, harness.Filter{Name: "keys"}, w.half, func(s keys.Set) { blocked.TableContainsBatch(ofKeys, s.Bytes, found) })
	w.add(tableBatch, harness.Filter{Name: readyHashes}, w.half, func(s keys.Set) { blocked.TableContainsHashBatch(ofHashes, s.Hashes, found) })
	w.add(tableHash, harness.Filter{Name: readyHashes}, w.half, func(s keys.Set) {
		for i, hash := range s.Hashes {
			found[i] = blocked.TableContainsHash(ofHashes, hash)
		}
	})
}

func (w *workload) addPolicy(name string, policy pebble.FilterPolicy) {
	addTo := func(writer pebble.FilterWriter) func(keys.Set) {
		return func(s keys.Set) {
			for _, key := range s.Bytes {
				writer.AddKey(key)
			}
		}
	}
	writer := policy.NewWriter(pebble.TableFilter)
	keys.Each(0, w.keys, addTo(writer))
	data := writer.Finish(nil)
	probe := func(s keys.Set) {
		for i, key := range s.Bytes {
			found[i] = policy.MayContain(pebble.TableFilter, data, key)
		}
	}
	about := w.fill(name, fixed(uint64(len(data))), 0.002, func(keys.Set) {}, probe)
	w.add(tableProbe, about, w.half.Slice(0, min(w.drawn, 1<<20)), probe)

	table := keys.Draw(int(min(w.keys, 1e6)), w.keys, 0, keys.Short)
	w.cases = append(w.cases, harness.Case{Work: tableBuild, Filter: harness.Filter{Name: name}, Keys: len(table.Bytes), Pass: func() {
		writer := policy.NewWriter(pebble.TableFilter)
		addTo(writer)(table)
		writer.Finish(nil)
	}})
}
