package main

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/blocked/blocked/benchmarks/internal/harness"
	"github.com/blocked/blocked/benchmarks/internal/keys"
)

// size is how many keys a filter holds, and how many are drawn to time it.
type size struct {
	name   string
	keys   uint64
	drawn  int
	rounds int
}

// The sizes in L2, about L3, and in DRAM. At the larger two, the keys drawn touch more lines than a cache holds.
func sizes(r *harness.Run) []size {
	small, large := size{"100,000 keys (L2 cache)", 1e5, 1 << 14, 151}, harness.Pick(r, 0, 1<<20, 1<<21)
	return harness.Pick(r,
		[]size{{"20,000 keys", 2e4, 1 << 12, 1}},
		[]size{small, {"10 million keys (L3 cache)", 1e7, large, 17}},
		[]size{small, {"10 million keys (L3 cache)", 1e7, large, 17}, {"200 million keys (RAM)", 2e8, large, 11}})
}

// cachedSizes leaves out the size in DRAM.
func cachedSizes(r *harness.Run) []size {
	all := sizes(r)
	return all[:min(2, len(all))]
}

// workload collects the cases of one size.
type workload struct {
	size
	run *harness.Run
	// Keys of which half, none and all are in the filter.
	half, absent, present keys.Set
	all                   keys.Set // as many keys as the filter holds; drawn when first needed
	rateProbes            float64  // the most keys by which a rate is measured
	cases, builds         []harness.Case
}

func newWorkload(r *harness.Run, s size) *workload {
	fmt.Fprintf(r.Progress, "building filters of %s\n", s.name)
	return &workload{
		size: s, run: r, rateProbes: harness.Pick(r, 1e5, 2e7, 3e8),
		half:    keys.Draw(s.drawn, s.keys, 0.5, keys.Short),
		absent:  keys.Draw(s.drawn, s.keys, 0, keys.Short),
		present: keys.Draw(s.drawn, s.keys, 1, keys.Short),
	}
}

// found takes the answers of the calls on one core, so that none can be optimised away.
var found = make([]bool, keys.Batch)

// add adds a case that gives each batch of set to call.
func (w *workload) add(work string, filter harness.Filter, set keys.Set, call func(keys.Set)) {
	n := len(set.Hashes)
	w.cases = append(w.cases, harness.Case{
		Work: work, Filter: filter, Keys: n, Passes: max(1, harness.Pick(w.run, 0, 1<<16, 1<<16)/n),
		// The other cases have pushed this filter out of the caches.
		Prepare: func() { set.Slice(n-min(n, 1<<19), n).Batches(call) },
		Pass:    func() { set.Batches(call) },
	})
}

// addAllCores adds a case that shares set among the cores. The time is per key of the whole set.
func (w *workload) addAllCores(work string, filter harness.Filter, set keys.Set, call func(s keys.Set, found []bool)) {
	cores, n := runtime.GOMAXPROCS(0), len(set.Hashes)
	passes, answers := max(1, harness.Pick(w.run, 0, 1<<20, 1<<21)/n), make([]bool, cores*keys.Batch)
	pass := func() {
		onAllCores(set, func(core int, share keys.Set) {
			for range passes {
				share.Batches(func(s keys.Set) { call(s, answers[core*keys.Batch:]) })
			}
		})
	}
	w.cases = append(w.cases, harness.Case{Work: work, Filter: filter, Keys: n * passes, Prepare: pass, Pass: pass})
}

// fill adds the size's keys through add. It then measures the filter through probe, which
// writes to found, and stops the run if a key that was added is missing.
func (w *workload) fill(name string, bytes func() uint64, target float64, add, probe func(keys.Set)) harness.Filter {
	keys.Each(0, w.keys, add)
	count := func(s keys.Set) (hits int) {
		probe(s)
		for _, is := range found[:len(s.Hashes)] {
			if is {
				hits++
			}
		}
		return hits
	}
	w.present.Batches(func(s keys.Set) {
		if count(s) != len(s.Hashes) {
			panic(name + " lost a key")
		}
	})
	probes := uint64(min(harness.Pick(w.run, 200, 1e4, 4e4)/target, w.rateProbes))
	return harness.Filter{Name: name, BitsPerKey: 8 * float64(bytes()) / float64(w.keys), Rate: keys.Rate(probes, count)}
}

// fixed is for fill, where the size is known beforehand.
func fixed(bytes uint64) func() uint64 { return func() uint64 { return bytes } }

// measure times the cases added so far.
func (w *workload) measure() {
	w.run.Measure(w.name, w.rounds, w.cases)
	if len(w.builds) > 0 {
		w.run.Measure(w.name, max(5, w.rounds/4), w.builds)
	}
	w.cases, w.builds = nil, nil
}

// time returns the lowest median among the filters for that work.
func (w *workload) time(work string, filters ...string) float64 {
	return w.run.Time(w.name, work, filters...)
}

// best returns the least of the times that were measured.
func best(times ...float64) (least float64) {
	for _, t := range times {
		if t > 0 && (least == 0 || t < least) {
			least = t
		}
	}
	return least
}

// onAllCores gives each core its share of set, and waits.
func onAllCores(set keys.Set, use func(core int, share keys.Set)) {
	cores, n := runtime.GOMAXPROCS(0), len(set.Hashes)
	var done sync.WaitGroup
	for core := range cores {
		done.Go(func() { use(core, set.Slice(n*core/cores, n*(core+1)/cores)) })
	}
	done.Wait()
}
