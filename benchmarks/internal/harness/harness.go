// Package harness times cases in turn, round after round, so that a noisy
// machine disturbs them alike, and reports their medians and ratios.
package harness

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"time"
)

// Effort says how long a run takes.
type Effort int

// The efforts.
const (
	Smoke Effort = iota // tiny sizes and one round: shows only that every case runs
	Quick
	Full
)

// Pick returns the value for the run's effort.
func Pick[T any](r *Run, smoke, quick, full T) T { return [...]T{smoke, quick, full}[r.Effort] }

// Filter describes the subject of a case. BitsPerKey and Rate are measured, or 0 where they mean nothing.
type Filter struct {
	Name             string
	BitsPerKey, Rate float64
}

// Case is one thing to time.
type Case struct {
	Work string
	Filter
	// Keys is how many keys one Pass handles.
	Keys int
	// Prepare, if set, runs untimed before each round's passes: to warm the cache, or to reset the filter.
	Prepare func()
	Pass    func()
	// Passes is how many passes make one timing; 0 means 1.
	Passes int
	// Uncounted marks a case whose allocations mean nothing: it makes a filter, or runs in another process.
	Uncounted bool
}

// Result is a case's time in nanoseconds per key.
type Result struct {
	Size, Work string
	Filter
	Median float64
	// Spread is the interquartile range over the median.
	Spread float64
	// Allocs is the fewest heap allocations in a round, per key.
	Allocs float64
}

// Run collects the results of one suite.
type Run struct {
	Effort   Effort
	Progress io.Writer
	// Only, if set, selects cases by "size/work/filter".
	Only    func(name string) bool
	Results []Result
	Targets []Target
	// Notes are further measured facts, a line each.
	Notes []string
	// Table, if set, is shown in place of the usual table of results, and leads the summary.
	Table string
	// Charts are images for the manual, by their file names.
	Charts map[string]string
}

// Wants reports whether the named case is to be timed.
func (r *Run) Wants(size, work, filter string) bool {
	return r.Only == nil || r.Only(size+"/"+work+"/"+filter)
}

// Measure times the cases, interleaved, and records them under the size's name.
// A full run makes the given number of rounds.
func (r *Run) Measure(size string, rounds int, cases []Case) {
	cases = slices.DeleteFunc(cases, func(c Case) bool { return !r.Wants(size, c.Work, c.Name) })
	fmt.Fprintf(r.Progress, "timing %d cases at %s\n", len(cases), size)
	debug.FreeOSMemory()
	times, allocs := make([][]float64, len(cases)), make([][]float64, len(cases))
	for range Pick(r, 1, rounds/3, rounds) {
		for i, c := range cases {
			if c.Prepare != nil {
				c.Prepare()
			}
			passes := max(1, c.Passes)
			before, start := mallocs(), time.Now()
			for range passes {
				c.Pass()
			}
			elapsed, keys := time.Since(start), float64(passes*c.Keys)
			allocated := mallocs() - before
			if c.Uncounted {
				allocated = 0
			}
			times[i], allocs[i] = append(times[i], float64(elapsed)/keys), append(allocs[i], float64(allocated)/keys)
		}
	}
	for i, c := range cases {
		t := times[i]
		slices.Sort(t)
		median := t[len(t)/2]
		r.Results = append(r.Results, Result{size, c.Work, c.Filter, median, (t[len(t)*3/4] - t[len(t)/4]) / median, slices.Min(allocs[i])})
	}
}

func mallocs() uint64 {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return m.Mallocs
}

// Time returns the lowest median among the named filters for that work, or 0 if none was timed.
func (r *Run) Time(size, work string, filters ...string) (best float64) {
	for _, result := range r.Results {
		if result.Size == size && result.Work == work && slices.Contains(filters, result.Name) && (best == 0 || result.Median < best) {
			best = result.Median
		}
	}
	return best
}

// Target is a ratio of two medians, and the bound that it should keep.
type Target struct {
	Size, Name   string
	Ratio, Bound float64
	// Speedup is true if Ratio is theirs over ours, and should be at least Bound.
	Speedup bool
	// Internal keeps it out of the manual.
	Internal bool
}

// Unbounded is the bound of a ratio that is only reported.
const Unbounded = 0

// Holds reports whether the target is met.
func (t Target) Holds() bool {
	if t.Speedup {
		return t.Ratio >= t.Bound
	}
	return t.Ratio <= t.Bound || t.Bound == Unbounded
}

// AtMost records that ours should take at most bound times as long as theirs, if both were timed.
func (r *Run) AtMost(size, name string, ours, theirs, bound float64) {
	if ours > 0 && theirs > 0 {
		r.Targets = append(r.Targets, Target{size, name, ours / theirs, bound, false, false})
	}
}

// Faster records that ours should be at least bound times as fast as theirs, if both were timed.
func (r *Run) Faster(size, name string, ours, theirs, bound float64) {
	if ours > 0 && theirs > 0 {
		r.Targets = append(r.Targets, Target{size, name, theirs / ours, bound, true, false})
	}
}

// Internally marks the ratios that record adds as of interest only to those who tune the code.
func (r *Run) Internally(record func()) {
	from := len(r.Targets)
	record()
	for i := range r.Targets[from:] {
		r.Targets[from+i].Internal = true
	}
}
