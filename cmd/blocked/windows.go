package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/window"
)

// Each filter of a series has the rate of the whole, and how many filters there are.
const metaTotalRate, metaWindows = reservedPrefix + "total-rate", reservedPrefix + "windows"

const (
	generations = 3
	maxWindows  = 32
	// windowsOverhead bounds what the headers add to a saved series.
	windowsOverhead = maxWindows << 10
)

// windows is a window filter that needs no capacity. Before the newest is full, one with four times the
// capacity and half the rate takes over. The older ones are probed until they have forgotten everything.
// It is saved as a series of window filters, the oldest first, and so most often as a single one.
type windows struct {
	all      []*window.Filter
	period   time.Duration
	rate     float64
	options  []blocked.Option
	maxBytes uint64
	room     int64 // how many keys may go in before the next look at the statistics
}

// isWindowState is false for a window that a program made. That one has spent its whole rate, and so cannot grow.
func isWindowState(h *container.Header) bool {
	return h.Kind == container.Window && h.Metadata[metaTotalRate] != ""
}

func totalRate(h *container.Header) float64 {
	if rate, err := strconv.ParseFloat(h.Metadata[metaTotalRate], 64); err == nil && rate > 0 && rate < 1 {
		return rate
	}
	return h.Rate
}

func readWindows(path string, first *container.Header, opts []blocked.Option) (*windows, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	w := &windows{rate: totalRate(first), options: opts}
	// The later ones must hash as the first does.
	opts = append(slices.Clip(opts), blocked.WithSeed(first.Hashing.Seed))
	for {
		f, err := window.Read(file, opts...)
		switch {
		case errors.Is(err, io.EOF) && len(w.all) > 0:
			if want := cmp.Or(first.Metadata[metaWindows], "1"); want != strconv.Itoa(len(w.all)) {
				return nil, fmt.Errorf("%s: %w", path, container.Corrupt("it has %d filters, and should have %q", len(w.all), want))
			}
			return w, nil
		case err != nil:
			return nil, fmt.Errorf("%s: %w", path, err)
		case len(w.all) == maxWindows || len(w.all) > 0 && f.Period() != w.period:
			return nil, fmt.Errorf("%s: %w", path, container.Corrupt("more filters follow the end of the first"))
		}
		w.all, w.period = append(w.all, f), f.Period()
	}
}

func (w *windows) forgets() bool { return true }

func (w *windows) newest() *window.Filter { return w.all[len(w.all)-1] }

func (w *windows) record(hashes []uint64) error {
	if n := int64(len(hashes)); w.room < n {
		w.dropEmpty()
		s := w.newest().Stats()
		// The margin covers the error of Count.
		w.room = int64(s.Capacity)*98/100 - int64(s.Count)
		if w.room < max(n, int64(s.Capacity/4)) {
			if err := w.grow(max(4*s.Capacity, firstCapacity, 2*uint64(n)), s.TargetRate/2); err != nil {
				return err
			}
		}
	}
	w.newest().AddHashBatch(hashes)
	w.room -= int64(len(hashes))
	return nil
}

func (w *windows) dropEmpty() {
	newest := w.newest()
	w.all = slices.DeleteFunc(w.all, func(f *window.Filter) bool { return f != newest && f.Stats().Fill == 0 })
}

func (w *windows) grow(capacity uint64, rate float64) error {
	plan, err := blocked.PlanForRate(capacity, rate/generations, blocked.WithAutoBlocksPerKey())
	if err != nil {
		return fmt.Errorf("%w: 64-bit hashes cannot keep --fp-rate %g with room for %d lines", blocked.ErrFull, w.rate, capacity)
	}
	if need := w.Stats().Bytes + generations*plan.Bytes(); need > w.maxBytes {
		return fmt.Errorf("%w: it needs %s, and --max-memory is %s", blocked.ErrFull, mem.Size(need), mem.Size(w.maxBytes))
	}
	f, err := window.New(capacity, rate, w.period, append(slices.Clip(w.options), window.WithGenerations(generations))...)
	if err == nil {
		w.all, w.room = append(w.all, f), int64(capacity)
	}
	return err
}

func (w *windows) WriteTo(out io.Writer) (int64, error) {
	w.dropEmpty()
	counter := container.CountingWriter{W: out}
	metadata := map[string]string{metaTotalRate: strconv.FormatFloat(w.rate, 'g', -1, 64), metaWindows: strconv.Itoa(len(w.all))}
	for _, f := range w.all {
		if err := f.SetMetadata(metadata); err != nil {
			return counter.N, err
		}
		if _, err := f.WriteTo(&counter); err != nil {
			return counter.N, err
		}
	}
	return counter.N, nil
}

func (w *windows) ContainsBatch(keys [][]byte, found []bool) int {
	return w.any(found[:len(keys)], func(f *window.Filter, found []bool) int { return f.ContainsBatch(keys, found) })
}

func (w *windows) ContainsHashBatch(hashes []uint64, found []bool) int {
	return w.any(found[:len(hashes)], func(f *window.Filter, found []bool) int { return f.ContainsHashBatch(hashes, found) })
}

func (w *windows) any(found []bool, probe func(*window.Filter, []bool) int) int {
	count := probe(w.all[0], found)
	for _, f := range w.all[1:] {
		again := make([]bool, len(found))
		probe(f, again)
		for i, is := range again {
			if is && !found[i] {
				found[i] = true
				count++
			}
		}
	}
	return count
}

// Stats adds up the series. A line that two filters have counts twice.
func (w *windows) Stats() (all blocked.Stats) {
	for _, f := range w.all {
		s := f.Stats()
		s.Bytes, s.Parts, s.Rate, s.TargetRate = s.Bytes+all.Bytes, s.Parts+all.Parts, min(1, s.Rate+all.Rate), w.rate
		s.Capacity, s.Count = s.Capacity+all.Capacity, s.Count+all.Count
		all = s
	}
	return all
}
