package main

// What a large filter does to the rest of a Go program: its memory, and its pauses.

import (
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/benchmarks/internal/harness"
	"github.com/blocked/blocked/classic"
	"github.com/blocked/blocked/counting"
	"github.com/blocked/blocked/cuckoo"
	"github.com/blocked/blocked/quotient"
	"github.com/blocked/blocked/reload"
)

var garbage []byte

// residentShare returns the most memory that a service takes beyond its start, over the size of its filter.
func residentShare[F reload.Filter](path string, open func(string, ...blocked.Option) (F, error), reloads int) float64 {
	debug.FreeOSMemory()
	size, before, most := int(must(os.Stat(path)).Size()), procNumber("status", "RssAnon"), 0.0
	h := must(reload.Open(path, open, reload.Config{}))
	defer h.Close()
	for round := range reloads + 1 {
		if round > 0 {
			check(h.Reload())
		}
		for range 1 + size/(32<<20) {
			for range 1024 {
				garbage = slices.Repeat([]byte{1}, 64<<10)
				h.Contains(garbage[:16])
			}
			most = max(most, procNumber("status", "RssAnon")-before)
		}
	}
	return most * 1024 / float64(size)
}

func (f *largeFile) measureService() {
	f.run.Notes = append(f.run.Notes, fmt.Sprintf(
		"A service that makes garbage, and has a filter of %s, takes %.2f times that with a reloaded private copy, outside a swap. With the filter on the heap it takes %.2f times.",
		f.size, residentShare(f.path, blocked.Open, 2), residentShare(f.path, blocked.ReadFile, 0)))
}

// longestPause stops the world again and again during a call, and returns the longest that this took: the median of some calls.
func longestPause(rounds int, call func()) time.Duration {
	var each []time.Duration
	for range rounds {
		debug.FreeOSMemory()
		var done atomic.Bool
		go func() {
			call()
			done.Store(true)
		}()
		var longest time.Duration
		for stats := new(runtime.MemStats); !done.Load(); time.Sleep(100 * time.Microsecond) {
			start := time.Now()
			runtime.ReadMemStats(stats)
			longest = max(longest, time.Since(start))
		}
		each = append(each, longest)
	}
	slices.Sort(each)
	return each[len(each)/2]
}

func (f *largeFile) measurePauses() {
	pauses := map[string]time.Duration{}
	note := func(name string, call func()) { pauses[name] = longestPause(harness.Pick(f.run, 1, 1, 3), call) }
	wholeFilter := func(kind string, filter interface {
		io.WriterTo
		Stats() blocked.Stats
		Clear()
	}) {
		note(kind+" WriteTo", func() { must(filter.WriteTo(io.Discard)) })
		note(kind+" Stats", func() { filter.Stats() })
		note(kind+" Clear", filter.Clear)
	}
	for name, opt := range map[string]blocked.Option{"WithPreload": blocked.WithPreload(), "WithPrivateCopy": blocked.WithPrivateCopy()} {
		note("Open "+name+", and Close", func() { check(must(blocked.Open(f.path, opt)).Close()) })
	}
	note("ReadFile", func() { must(blocked.ReadFile(f.path)) })
	m := must(blocked.Open(f.path))
	note("Verify", func() { check(m.Verify()) })
	note("MarshalBinary", func() { must(m.MarshalBinary()) })
	saved := must(m.MarshalBinary())
	note("View WithPrivateCopy", func() { check(must(blocked.View(saved, blocked.WithPrivateCopy())).Close()) })
	saved = nil
	note("Shrink", func() { must(m.Shrink(2)) })
	note("Clone", func() { must(m.Clone()) })
	filter, bytes := must(m.Clone()), m.Plan().Bytes()
	note("Equal", func() { filter.Equal(m) })
	note("Union", func() { check(filter.Union(m)) })
	note("Intersect", func() { check(filter.Intersect(m)) })
	check(m.Close())
	wholeFilter("blocked", filter)
	wholeFilter("Concurrent", filter.ToConcurrent())
	// The other kinds have a quarter of the size, which still shows a call that is not cut into pieces.
	wholeFilter("counting", must(counting.New(bytes/22, 0.01)))
	wholeFilter("cuckoo", must(cuckoo.New(bytes/6, 0.01)))
	wholeFilter("quotient", must(quotient.New(bytes/5, 0.01)))
	old := classic.New(uint(2*bytes), 3)
	note("classic ClearAll", func() { old.ClearAll() })
	note("classic MarshalJSON", func() { must(old.MarshalJSON()) })
	note("classic Copy", func() { old.Copy() })

	names := slices.SortedFunc(maps.Keys(pauses), func(a, b string) int { return int(pauses[b] - pauses[a]) })
	fmt.Fprintln(f.run.Progress, "longest pauses:", pauses)
	f.run.Notes = append(f.run.Notes, fmt.Sprintf("The longest pause of all goroutines, in %d kinds of call on a whole filter of up to %s, is %.1f ms (%s).",
		len(names), f.size, pauses[names[0]].Seconds()*1e3, names[0]))
}
