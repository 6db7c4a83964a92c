package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/benchmarks/internal/harness"
	"github.com/blocked/blocked/benchmarks/internal/keys"
	"github.com/blocked/blocked/counting"
	"github.com/blocked/blocked/cuckoo"
	"github.com/blocked/blocked/quotient"
	"github.com/blocked/blocked/scalable"
	"github.com/blocked/blocked/window"
)

func init() { suites = append(suites, suite{"everyday", measureEveryday}) }

// everyday collects cases, and the ratios to work out once they are timed.
type everyday struct {
	*workload
	inL2   bool
	ratios []func()
}

// ratio asks for the time of one work over that of another. The bounds are for the two sizes.
func (e *everyday) ratio(name, work, base string, small, large float64, internal bool) {
	if e.inL2 {
		large = small
	}
	record := func() { e.run.AtMost(e.name, name, e.time(work, ours), e.time(base, ours), large) }
	if internal {
		e.ratios = append(e.ratios, func() { e.run.Internally(record) })
	} else {
		e.ratios = append(e.ratios, record)
	}
}

var onlyOurs = harness.Filter{Name: ours}

// probes adds work that changes nothing, and compares it with the probe of ready hashes.
func (e *everyday) probes(work string, small, large float64, call func(keys.Set)) {
	e.add(work, onlyOurs, e.half, call)
	e.ratio(work, work, probeHashBatch, small, large, false)
}

// adds adds work on new keys. reset takes the filter back to half full, and leaves it in the cache.
func (e *everyday) adds(work string, small, large float64, internal bool, reset func(), call func(keys.Set)) {
	e.cases = append(e.cases, harness.Case{Work: work, Filter: onlyOurs, Keys: len(e.absent.Hashes), Prepare: reset, Pass: func() { e.absent.Batches(call) }})
	e.ratio(work, work, probeHashBatch, small, large, internal)
}

func measureEveryday(r *harness.Run) {
	for i, s := range cachedSizes(r) {
		s.rounds = max(s.rounds, harness.Pick(r, 0, 31, 31))
		e := &everyday{workload: newWorkload(r, s), inL2: i == 0}
		f, _ := e.newBlocked(ours, onePercent)
		e.add(probeHashBatch, onlyOurs, e.half, func(s keys.Set) { f.ContainsHashBatch(s.Hashes, found) })
		e.addTestAndAdd()
		e.addStreams()
		e.addProbesOf(f)
		e.addDomains()
		e.addOtherKinds()
		e.addColumns(f)
		e.measure()
		for _, record := range e.ratios {
			record()
		}
	}
}

func (e *everyday) addTestAndAdd() {
	for _, rate := range []float64{onePercent, 1e-4} {
		perKey, suffix, twoBlocks := blocked.WithBlocksPerKey(1), "", rate < onePercent
		slower := 1.0
		if twoBlocks {
			perKey, suffix, slower = blocked.WithBlocksPerKey(2), ", two blocks a key", 2
		}
		half := must(blocked.New(e.keys, rate, perKey))
		keys.Each(0, e.keys/2, func(s keys.Set) { half.AddHashBatch(s.Hashes) })
		f, c := must(half.Clone()), must(half.Clone()).ToConcurrent()
		reset, resetShared := func() { check(f.Intersect(half)) }, func() { check(c.Intersect(half)) }
		e.adds("Test and add new hashes"+suffix, 2*slower, 1.5*slower, twoBlocks, reset, func(s keys.Set) { f.TestAndAddHashBatch(s.Hashes, found) })
		e.adds("Add new hashes to a Concurrent"+suffix, 6*slower, 3*slower, twoBlocks, resetShared, func(s keys.Set) { c.AddHashBatch(s.Hashes) })
		e.adds("Test and add new hashes, to a Concurrent"+suffix, 6*slower, 3*slower, twoBlocks, resetShared, func(s keys.Set) { c.TestAndAddHashBatch(s.Hashes, found) })
		e.adds("Add new hashes to a Concurrent, one by one"+suffix, 18*slower, 18*slower, true, resetShared, func(s keys.Set) {
			for _, hash := range s.Hashes {
				c.AddHash(hash)
			}
		})
	}
}

func (e *everyday) addStreams() {
	var (
		grown  = must(scalable.New(e.keys, 1e-4))
		shared *scalable.Concurrent
		recent = must(window.New(e.keys, 1e-4, 1<<60))
	)
	e.adds("Test and add new hashes, scalable", 6, 6, true, grown.Clear, func(s keys.Set) { must(grown.TryTestAndAddHashBatch(s.Hashes, found)) })
	e.adds("Test and add new hashes, scalable.Concurrent", 15, 12, true, func() {
		f := must(scalable.New(e.keys, 1e-4))
		f.Clear() // its pages are then in memory
		shared = f.ToConcurrent()
	}, func(s keys.Set) { must(shared.TryTestAndAddHashBatch(s.Hashes, found)) })
	e.adds("Test and add new hashes, window", 15, 12, true, recent.Clear, func(s keys.Set) { recent.TestAndAddHashBatch(s.Hashes, found) })
}

func (e *everyday) addProbesOf(f *blocked.Filter) {
	low, _ := e.newBlocked(ours, 1e-4, blocked.WithBlocksPerKey(2))
	e.probes("Probe hashes at 1e-4, two blocks a key", 2.5, 2.5, func(s keys.Set) { low.ContainsHashBatch(s.Hashes, found) })
	e.probes(shortKeys, 2.2, 1.6, func(s keys.Set) { f.ContainsBatch(s.Bytes, found) })

	const four = "Probe four keys a call"
	e.add(probeKey, onlyOurs, e.half, containsEach(f))
	e.add(four, onlyOurs, e.half, func(s keys.Set) {
		for at := 0; at+4 <= len(s.Bytes); at += 4 {
			f.ContainsBatch(s.Bytes[at:at+4], found[at:])
		}
	})
	e.ratio(four+", to one a call", four, probeKey, 1, 0.7, false)
}

const shortKeys = "Probe 16-byte keys"

// realDomains returns the names of a public list, or else made-up ones of their lengths.
func (e *everyday) realDomains() []string {
	if text, err := os.ReadFile("../../shared/keys/disposable-email-domains.txt"); err == nil {
		return strings.Fields(string(text))
	}
	if e.inL2 {
		e.run.Notes = append(e.run.Notes, "The list of real domains is missing, so these are made up.")
	}
	names := make([]string, 8000)
	for i := range names {
		names[i] = fmt.Sprintf("%.*s%d.com", i*7%11, "examplemail", i)
	}
	return names
}

// addDomains changes two letters of each name, so that there are enough to touch the whole filter.
func (e *everyday) addDomains() {
	const exact, folded = "Probe domains", "Probe domains, ignoring case"
	names, random := e.realDomains(), rand.New(rand.NewPCG(1, 1))
	set, buf := keys.Set{Hashes: e.half.Hashes}, make([]byte, 0, 80*e.drawn)
	for range e.drawn {
		start := len(buf)
		buf = append(buf, names[random.IntN(len(names))]...)
		buf[start], buf[start+1] = 'a'+byte(random.IntN(26)), 'a'+byte(random.IntN(26))
		set.Bytes = append(set.Bytes, buf[start:len(buf):len(buf)])
	}
	for work, opt := range []blocked.Option{{}, blocked.WithIgnoreCase()} {
		f, _ := e.newBlocked(ours, onePercent, opt)
		e.add([]string{exact, folded}[work], onlyOurs, set, func(s keys.Set) { f.ContainsBatch(s.Bytes, found) })
	}
	e.ratio(folded+", to heeding it", folded, exact, 1.3, 1.2, false)
}

func (e *everyday) addOtherKinds() {
	a, b, c := must(counting.New(e.keys, onePercent)), must(cuckoo.New(e.keys, onePercent)), must(quotient.New(e.keys, onePercent))
	keys.Each(0, e.keys, func(s keys.Set) {
		a.AddHashBatch(s.Hashes)
		must(b.TryAddHashBatch(s.Hashes))
		must(c.TryAddHashBatch(s.Hashes))
	})
	e.probes("Probe hashes in a counting filter", 3, 3, func(s keys.Set) { a.ContainsHashBatch(s.Hashes, found) })
	e.probes("Probe hashes in a cuckoo filter", 4, 4, func(s keys.Set) { b.ContainsHashBatch(s.Hashes, found) })
	e.probes("Probe hashes in a quotient filter", 10, 10, func(s keys.Set) { c.ContainsHashBatch(s.Hashes, found) })
}

// addColumns lays out the same 16-byte keys as columns. Each batch makes its column anew, and so has its offsets checked.
func (e *everyday) addColumns(f *blocked.Filter) {
	data, n := slices.Concat(e.half.Bytes...), len(e.half.Bytes)
	narrow, wide := make([]int32, n+1), make([]int64, n+1)
	for i := range narrow {
		narrow[i], wide[i] = int32(16*i), int64(16*i)
	}
	for _, c := range []struct {
		work   string
		column func(at int) blocked.Column
	}{
		{"Probe a column with 32-bit offsets", func(at int) blocked.Column { return blocked.BinaryColumn(data, narrow[at:at+keys.Batch+1]) }},
		{"Probe a column with 64-bit offsets", func(at int) blocked.Column { return blocked.BinaryColumn(data, wide[at:at+keys.Batch+1]) }},
		{"Probe a column of a fixed width", func(at int) blocked.Column { return blocked.FixedColumn(data[16*at:16*(at+keys.Batch)], 16) }},
	} {
		pass := func() {
			for at := 0; at < n; at += keys.Batch {
				f.ContainsColumn(c.column(at), found)
			}
		}
		e.cases = append(e.cases, harness.Case{Work: c.work, Filter: onlyOurs, Keys: n, Prepare: pass, Pass: pass, Passes: max(1, 1<<16/n)})
		e.ratio(c.work+", to slices", c.work, shortKeys, 1, 1, true)
	}

	answers, selection, bitmap := make([]bool, keys.Batch), make([]uint32, 0, keys.Batch), make([]byte, 0, keys.Batch/8)
	f.ContainsHashBatch(e.half.Hashes[:keys.Batch], answers)
	e.add("Answers to a selection", onlyOurs, e.half, func(keys.Set) { selection = blocked.AppendSelection(selection[:0], answers) })
	e.add("Answers to a bitmap", onlyOurs, e.half, func(keys.Set) { bitmap = blocked.AppendBitmap(bitmap[:0], answers) })
}
