package main

import (
	bab "github.com/bits-and-blooms/bloom/v3"

	"github.com/blocked/blocked/benchmarks/internal/harness"
	"github.com/blocked/blocked/benchmarks/internal/keys"
	"github.com/blocked/blocked/bloom"
	"github.com/blocked/blocked/classic"
)

func init() { suites = append(suites, suite{"dropin", measureDropIn}) }

func measureDropIn(r *harness.Run) {
	const fastName, classicName = "bloom", "classic"
	for i, s := range cachedSizes(r) {
		w := newWorkload(r, s)
		theirs, fast, same := bab.NewWithEstimates(uint(w.keys), onePercent), bloom.NewWithEstimates(uint(w.keys), onePercent), classic.NewWithEstimates(uint(w.keys), onePercent)
		// The loops are spelled out, so that each call is direct.
		w.addKeyCases(subject{name: bitsAndBlooms, bytes: savedSize(theirs), add: func(s keys.Set) {
			for _, key := range s.Bytes {
				theirs.Add(key)
			}
		}, probe: func(s keys.Set) {
			for i, key := range s.Bytes {
				found[i] = theirs.Test(key)
			}
		}})
		w.addKeyCases(subject{name: fastName, bytes: savedSize(fast), add: func(s keys.Set) {
			for _, key := range s.Bytes {
				fast.Add(key)
			}
		}, probe: func(s keys.Set) {
			for i, key := range s.Bytes {
				found[i] = fast.Test(key)
			}
		}, probeBatch: func(s keys.Set) { fast.ContainsBatch(s.Bytes, found) }})
		w.addKeyCases(subject{name: classicName, bytes: savedSize(same), add: func(s keys.Set) {
			for _, key := range s.Bytes {
				same.Add(key)
			}
		}, probe: func(s keys.Set) {
			for i, key := range s.Bytes {
				found[i] = same.Test(key)
			}
		}, probeBatch: func(s keys.Set) { same.ContainsBatch(s.Bytes, found) }})
		w.measure()

		toOld := func(label, name, work, oldWork string, bound float64) {
			r.Faster(s.name, label+" with `"+name+"`, to "+bitsAndBlooms, w.time(work, name), w.time(oldWork, bitsAndBlooms), bound)
		}
		const probing, batches, adding = "Probing keys one by one", "Probing keys in batches", "Adding keys one by one"
		toOld(probing, fastName, probeKey, probeKey, []float64{5, 3}[i])
		toOld(batches, fastName, probeKeyBatch, probeKey, harness.Unbounded)
		toOld(adding, fastName, addKey, addKey, harness.Unbounded)
		toOld(probing, classicName, probeKey, probeKey, 1)
		toOld(batches, classicName, probeKeyBatch, probeKey, []float64{harness.Unbounded, 2}[i])
		toOld(adding, classicName, addKey, addKey, harness.Unbounded)
	}
}

// addKeyCases fills a filter, and times its probes, and adds of keys that it has.
func (w *workload) addKeyCases(s subject) {
	w.add(addKey, w.addProbes(s, onePercent), w.present, s.add)
}
