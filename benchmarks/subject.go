package main

import (
	"io"

	"github.com/blocked/blocked/benchmarks/internal/harness"
	"github.com/blocked/blocked/benchmarks/internal/keys"
)

// subject is a filter of any kind, by its calls on a batch of keys. The probes write to found.
type subject struct {
	name              string
	bytes             func() uint64
	add               func(keys.Set)
	probe, probeBatch func(keys.Set) // a peer may have no batch
}

func savedSize(f io.WriterTo) func() uint64 {
	return func() uint64 { return uint64(must(f.WriteTo(io.Discard))) }
}

// addProbes fills a filter whose rate is about target, and adds the cases that probe it.
func (w *workload) addProbes(s subject, target float64) harness.Filter {
	about := w.fill(s.name, s.bytes, target, s.add, s.probe)
	w.add(probeKey, about, w.half, s.probe)
	if s.probeBatch != nil {
		w.add(probeKeyBatch, about, w.half, s.probeBatch)
	}
	return about
}
