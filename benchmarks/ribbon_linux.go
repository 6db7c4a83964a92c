package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime/debug"

	"github.com/blocked/blocked/benchmarks/internal/harness"
	"github.com/blocked/blocked/benchmarks/internal/keys"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/ribbon"
)

func init() { suites = append(suites, suite{"ribbon", measureRibbon}) }

func measureRibbon(r *harness.Run) {
	all := cachedSizes(r)
	w := newWorkload(r, all[len(all)-1])
	w.rateProbes = min(w.rateProbes, 3e7)
	const absent, half = "Probe absent hashes at 1e-6, batch", "Probe hashes at 1e-6, batch"
	for _, create := range []func(uint64, float64) subject{newRibbon, newFuse, newTheirFuse} {
		s := create(w.keys, onePercent)
		about := w.addProbes(s, onePercent)
		w.addFastestBuild(about, func() subject { return create(w.keys, onePercent) })
		if s.probeHashes != nil {
			w.add(probeHashBatch, about, w.half, s.probeHashes)
		}
	}
	usual := newBlocked(w.keys, onePercent)
	w.add(probeHashBatch, w.filled(usual, onePercent), w.half, usual.probeHashes)
	for _, s := range []subject{newRibbon(w.keys, oneInAMillion), newBlocked(w.keys, oneInAMillion)} {
		about := w.filled(s, oneInAMillion)
		w.add(absent, about, w.absent, s.probeHashes)
		w.add(half, about, w.half, s.probeHashes)
	}
	w.measure()

	ratio := func(label, work, other string, bound float64) {
		r.AtMost(w.name, label+", to "+other, w.time(work, "ribbon"), w.time(work, other), bound)
	}
	ratio("Probing hashes in batches", probeHashBatch, ours, 3)
	ratio("Probing absent hashes in batches at 1e-6", absent, ours, 4)
	ratio("Probing hashes in batches at 1e-6", half, ours, harness.Unbounded)
	r.Internally(func() {
		r.AtMost(w.name, "Probing absent hashes at 1e-6, to blocked at 1%", w.time(absent, "ribbon"), w.time(probeHashBatch, ours), 4)
	})
	ratio("Probing hashes in batches", probeHashBatch, "fuse", harness.Unbounded)
	ratio("Probing keys one by one", probeKey, "fuse", 2)
	ratio("Building", buildFastest, "fuse", 2)
	r.AtMost(w.name, "Probing keys in batches, to "+theirFuse, w.time(probeKeyBatch, "ribbon"), w.time(probeKey, theirFuse), harness.Unbounded)
	ratio("Probing keys one by one", probeKey, theirFuse, harness.Unbounded)
	ratio("Building", buildFastest, theirFuse, harness.Unbounded)
	measureLargeRibbon(r, harness.Pick(r, 1e5, 2e7, int(2e8)))
}

// measureLargeRibbon builds filters of n keys, and of a tenth.
func measureLargeRibbon(r *harness.Run, n int) {
	var extra, size uint64 // of the larger
	build := func(n int) harness.Case {
		return harness.Case{Work: fmt.Sprintf("Build from %g million hashes", float64(n)/1e6), Filter: harness.Filter{Name: "ribbon"}, Keys: n, Uncounted: true,
			Prepare: debug.FreeOSMemory, Pass: func() {
				check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)) // the peak starts anew
				before, b, source, hashes := procNumber("status", "VmRSS"), must(ribbon.NewBuilder(onePercent)), rand.NewPCG(1, 1), make([]uint64, keys.Batch)
				for left := n; left > 0; left -= len(hashes) {
					for i := range hashes {
						hashes[i] = source.Uint64()
					}
					b.AddHashBatch(hashes[:min(left, len(hashes))])
				}
				size = must(b.Finish()).Stats().Bytes
				extra = max(extra, uint64(max(0, 1024*(procNumber("status", "VmHWM")-before)-float64(size))))
			}}
	}
	const long = "Long lists"
	small, large := build(n/10), build(n)
	r.Measure(long, 3, []harness.Case{small, large})
	if tenth, whole := r.Time(long, small.Work, "ribbon"), r.Time(long, large.Work, "ribbon"); tenth > 0 && whole > 0 {
		r.Internally(func() { r.AtMost(long, "Building ten times the keys", 10*whole, tenth, 12) })
		r.Notes = append(r.Notes, fmt.Sprintf("Building from %g million hashes takes %.0f s, which is %.1f times as long as from a tenth of them. It needs %s beside the filter's %s.",
			float64(n)/1e6, whole*float64(n)/1e9, 10*whole/tenth, mem.Size(extra), mem.Size(size)))
	}
}
