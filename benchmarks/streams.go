package main

import (
	"fmt"

	boom "github.com/tylertreat/BoomFilters"

	"github.com/blocked/blocked/benchmarks/internal/harness"
)

func init() { suites = append(suites, suite{"streams", measureStreams}) }

func measureStreams(r *harness.Run) {
	for _, s := range cachedSizes(r) {
		w := newWorkload(r, s)
		const theirScalable, theirCounting = "BoomFilters scalable", "BoomFilters counting"
		w.addAtEqualRates(newScalable, func() subject {
			f := boom.NewScalableBloomFilter(uint(w.keys/growth), onePercent/5, 0.8) // its stages' rates add up to five times the first
			return subject{name: theirScalable, bytes: func() uint64 { return uint64(f.Capacity() / 8) },
				add: addEach(func(key []byte) { f.Add(key) }), probe: probeEach(f.Test)}
		})
		w.addAtEqualRates(newCounting, func() subject {
			f := boom.NewDefaultCountingBloomFilter(uint(w.keys), onePercent)
			return subject{name: theirCounting, bytes: fixed(uint64(f.Capacity() / 2)),
				add: addEach(func(key []byte) { f.Add(key) }), probe: probeEach(f.Test)}
		})
		w.measure()
		for _, pair := range [][2]string{{"scalable", theirScalable}, {"counting", theirCounting}} {
			name, peer := pair[0], pair[1]
			label := func(format string) string { return fmt.Sprintf(format, name) + ", to BoomFilters" }
			r.Faster(s.name, label("Probing `%s` in batches"), w.time(probeKeyBatch, name), w.time(probeKey, peer), 5)
			r.Faster(s.name, label("Probing `%s` one key at a time"), w.time(probeKey, name), w.time(probeKey, peer), 2)
			r.Faster(s.name, label("Filling `%s` in batches"), w.time(buildBatch, name), w.time(buildSingly, peer), harness.Unbounded)
			r.Faster(s.name, label("Filling `%s` one key at a time"), w.time(buildSingly, name), w.time(buildSingly, peer), 2)
		}
	}
}

// addAtEqualRates adds a peer, and our filter with the target at which its measured rate is the peer's. It notes the space of both.
func (w *workload) addAtEqualRates(ours func(n uint64, rate float64) subject, peer func() subject) {
	theirs := w.addKind(peer, onePercent)
	want := theirs.Rate
	target := want * want / w.filled(ours(w.keys, want), want).Rate
	about := w.addKind(func() subject { return ours(w.keys, target) }, want)
	w.run.Notes = append(w.run.Notes, fmt.Sprintf("With %s, `%s` takes %.1f bits per key, and BoomFilters %.1f.", w.name, about.Name, about.BitsPerKey, theirs.BitsPerKey))
}
