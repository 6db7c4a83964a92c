package main

import (
	"fmt"
	"strings"

	"github.com/blocked/blocked/benchmarks/internal/harness"
)

func init() { suites = append(suites, suite{"choosing", measureChoosing}) }

const oneInAMillion = 1e-6

// choice is one filter in the comparison of kinds.
type choice struct {
	create func(n uint64, rate float64) subject
	peer   bool
	// onlyOnePercent is for a peer that cannot be sized for a low rate.
	onlyOnePercent bool
}

var choices = []choice{
	{create: newBlocked}, {create: newRibbon}, {create: newFuse}, {create: newCuckoo}, {create: newQuotient}, {create: newCounting},
	{create: newScalable}, {create: newWindow}, {create: newClassic},
	{newTheirBloom, true, false}, {newTheirFuse, true, false}, {newTheirCuckoo, true, true}, {newTheirSplitBlock, true, true},
}

func measureChoosing(r *harness.Run) {
	all := cachedSizes(r)
	s := all[len(all)-1]
	s.drawn, s.rounds = min(s.drawn, 1<<20), min(s.rounds, 11)
	w := newWorkload(r, s)
	w.rateProbes = min(w.rateProbes, 3e7)
	const suffix = ", at 1e-6"
	var usual, low []harness.Filter
	for _, c := range choices {
		create := func() subject { return c.create(w.keys, onePercent) }
		about := w.addProbes(create(), onePercent)
		w.addFastestBuild(about, create)
		usual, low = append(usual, about), append(low, harness.Filter{})
		if !c.onlyOnePercent {
			strict := c.create(w.keys, oneInAMillion)
			strict.name += suffix
			low[len(low)-1] = w.addProbes(strict, oneInAMillion)
		}
	}
	w.measure()

	fastest := func(name string) float64 { return best(w.time(probeKeyBatch, name), w.time(probeKey, name)) }
	r.Internally(func() { // the table has these times
		for _, pair := range [][2]string{{"fuse", theirFuse}, {"cuckoo", theirCuckoo}} {
			name, peer := pair[0], pair[1]
			label := func(format string) string { return fmt.Sprintf(format, name) + ", to " + peer }
			r.Faster(w.name, label("Probing `%s` in batches"), w.time(probeKeyBatch, name), w.time(probeKey, peer), 2)
			r.Faster(w.name, label("Probing `%s` one key at a time"), w.time(probeKey, name), w.time(probeKey, peer), 1)
			r.Faster(w.name, label("Filling `%s`"), w.time(buildFastest, name), w.time(buildFastest, peer), 1)
		}
	})
	r.Table = "Times are median nanoseconds per key.\n\n" +
		"| Filter | Bits per key at 1% | Measured rate | Probe, in batches | Probe, one by one | Fill | Bits per key at 1e-6 | Fastest probe at 1e-6 |\n" +
		strings.Repeat("|---", 8) + "|\n"
	cell := func(format string, value float64) string {
		if value == 0 {
			return " |"
		}
		return fmt.Sprintf(" "+format+" |", value)
	}
	panels := []scatter{{title: "At a rate of 1%"}, {title: "At a rate of one in a million"}}
	for i, f := range usual {
		r.Table += "| " + f.Name + " |" + cell("%.2f", f.BitsPerKey) + cell("%.2f%%", 100*f.Rate) +
			cell("%.0f", w.time(probeKeyBatch, f.Name)) + cell("%.0f", w.time(probeKey, f.Name)) + cell("%.0f", w.time(buildFastest, f.Name)) +
			cell("%.1f", low[i].BitsPerKey) + cell("%.0f", fastest(low[i].Name)) + "\n"
		for panel, at := range []harness.Filter{f, low[i]} {
			if ns := fastest(at.Name); ns > 0 {
				panels[panel].points = append(panels[panel].points, point{f.Name, at.BitsPerKey, ns, choices[i].peer})
			}
		}
	}
	r.Charts = map[string]string{"choosing.svg": scatterChart(panels, w.name)}
}
