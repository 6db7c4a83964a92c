package main

import (
	"fmt"
	"strings"

	"github.com/FastFilter/xorfilter"
	peercuckoo "github.com/seiflotfy/cuckoofilter"
	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/benchmarks/internal/harness"
	"github.com/blocked/blocked/benchmarks/internal/keys"
)

func init() { suites = append(suites, suite{"choosing", measureChoosing}) }

const theirFuse, theirCuckoo = "FastFilter/xorfilter", "seiflotfy/cuckoofilter"

func measureChoosing(r *harness.Run) {
	all := cachedSizes(r)
	w := newWorkload(r, all[len(all)-1])
	rows := []struct {
		create func(n uint64, rate float64) subject
		can    string // delete, grow, merge, map
	}{
		{newBlocked, "no | no | yes | yes"},
		{newClassic, "no | no | yes | no"},
		{newScalable, "no | yes | no | no"},
		{newWindow, "by age | no | no | no"},
		{newCounting, "yes | no | no | yes"},
		{newCuckoo, "yes | no | no | yes"},
		{newQuotient, "yes | doubles | yes | yes"},
		{newFuse, "no | no | no | yes"},
		{newTheirFuse, " | | | "},
		{newTheirCuckoo, " | | | "},
	}
	var filters []harness.Filter
	for _, row := range rows {
		filters = append(filters, w.addKind(func() subject { return row.create(w.keys, onePercent) }, onePercent))
	}
	w.measure()

	for _, pair := range [][2]string{{"fuse", theirFuse}, {"cuckoo", theirCuckoo}} {
		name, peer := pair[0], pair[1]
		label := func(format string) string { return fmt.Sprintf(format, name) + ", to " + peer }
		r.Faster(w.name, label("Probing `%s` in batches"), w.time(probeKeyBatch, name), w.time(probeKey, peer), 2)
		r.Faster(w.name, label("Probing `%s` one key at a time"), w.time(probeKey, name), w.time(probeKey, peer), 1)
		r.Internally(func() { // the table of kinds has these times
			r.Faster(w.name, label("Filling `%s` in batches"), w.time(buildBatch, name), w.time(buildSingly, peer), 1)
			r.Faster(w.name, label("Filling `%s` one key at a time"), w.time(buildSingly, name), w.time(buildSingly, peer), 1)
		})
	}
	r.Table = "Times are median nanoseconds per key:\n\n" +
		"| Kind | Bits per key | Measured rate | Probe, one by one | Probe, in batches | Fill, one by one | Fill, in batches | Removes keys | Grows | Merges | Opens by mmap |\n" +
		strings.Repeat("|---", 11) + "|\n"
	for i, f := range filters {
		r.Table += fmt.Sprintf("| %s | %.2f | %.2f%% |", f.Name, f.BitsPerKey, 100*f.Rate)
		for _, work := range []string{probeKey, probeKeyBatch, buildSingly, buildBatch} {
			if t := w.time(work, f.Name); t > 0 {
				r.Table += fmt.Sprintf(" %.1f", t)
			}
			r.Table += " |"
		}
		r.Table += " " + rows[i].can + " |\n"
	}
}

// newTheirFuse takes only integers, so it gets the hash that ours uses.
func newTheirFuse(n uint64, _ float64) subject {
	var f *xorfilter.BinaryFuse8
	hashes := make([]uint64, 0, n)
	return subject{
		name: theirFuse, bytes: func() uint64 { return uint64(len(f.Fingerprints)) },
		add:    addEach(func(key []byte) { hashes = append(hashes, xxh3.Hash(key)) }),
		finish: func() { f, hashes = must(xorfilter.PopulateBinaryFuse8(hashes)), nil },
		probe: func(s keys.Set) {
			for i, key := range s.Bytes {
				found[i] = f.Contains(xxh3.Hash(key))
			}
		},
	}
}

// newTheirCuckoo has no choice of rate.
func newTheirCuckoo(n uint64, _ float64) subject {
	f := peercuckoo.NewFilter(uint(n))
	return subject{
		name: theirCuckoo, bytes: func() uint64 { return uint64(len(f.Encode())) },
		add: addEach(func(key []byte) { f.Insert(key) }), probe: probeEach(f.Lookup),
	}
}
