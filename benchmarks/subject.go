package main

import (
	"io"
	"runtime"

	"github.com/blocked/blocked/benchmarks/internal/harness"
	"github.com/blocked/blocked/benchmarks/internal/keys"
)

const buildSingly, buildBatch, buildFastest = "Build, singly", "Build, in batches", "Build"

// subject is a filter of any kind, by its calls on a batch of keys. The probes write to found. A peer may have no batch calls.
type subject struct {
	name              string
	bytes             func() uint64
	add, addBatch     func(keys.Set)
	finish            func() // for a filter that is built all at once
	probe, probeBatch func(keys.Set)
	probeHashes       func(keys.Set)
}

// either returns the batch call, if there is one.
func either(batch, single func(keys.Set)) func(keys.Set) {
	if batch != nil {
		return batch
	}
	return single
}

func savedSize(f io.WriterTo) func() uint64 {
	return func() uint64 { return uint64(must(f.WriteTo(io.Discard))) }
}

func probeEach(contains func([]byte) bool) func(keys.Set) {
	return func(s keys.Set) {
		for i, key := range s.Bytes {
			found[i] = contains(key)
		}
	}
}

func addEach(add func([]byte)) func(keys.Set) {
	return func(s keys.Set) {
		for _, key := range s.Bytes {
			add(key)
		}
	}
}

// filled fills a filter whose rate is about target, and measures it.
func (w *workload) filled(s subject, target float64) harness.Filter {
	keys.Each(0, w.keys, either(s.addBatch, s.add))
	if s.finish != nil {
		s.finish()
	}
	return w.fill(s.name, s.bytes, target, func(keys.Set) {}, either(s.probeBatch, s.probe))
}

// addProbes fills a filter, and adds the cases that probe it.
func (w *workload) addProbes(s subject, target float64) harness.Filter {
	about := w.filled(s, target)
	w.add(probeKey, about, w.half, s.probe)
	if s.probeBatch != nil {
		w.add(probeKeyBatch, about, w.half, s.probeBatch)
	}
	return about
}

// addKind adds the cases that probe a filter, and those that make one and fill it to capacity.
func (w *workload) addKind(create func() subject, target float64) harness.Filter {
	first := create()
	about := w.addProbes(first, target)
	w.addBuild(buildSingly, about, create, func(s subject) func(keys.Set) { return s.add })
	if first.addBatch != nil {
		w.addBuild(buildBatch, about, create, func(s subject) func(keys.Set) { return s.addBatch })
	}
	return about
}

func (w *workload) addFastestBuild(about harness.Filter, create func() subject) {
	w.addBuild(buildFastest, about, create, func(s subject) func(keys.Set) { return either(s.addBatch, s.add) })
}

func (w *workload) addBuild(work string, about harness.Filter, create func() subject, pick func(subject) func(keys.Set)) {
	if w.all.Bytes == nil {
		w.all = keys.Draw(int(w.keys), w.keys, 0, keys.Short)
	}
	w.builds = append(w.builds, harness.Case{Work: work, Filter: about, Keys: int(w.keys), Prepare: runtime.GC, Uncounted: true, Pass: func() {
		s := create()
		w.all.Batches(pick(s))
		if s.finish != nil {
			s.finish()
		}
	}})
}
