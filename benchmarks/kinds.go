package main

import (
	"io"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/benchmarks/internal/keys"
	"github.com/blocked/blocked/classic"
	"github.com/blocked/blocked/counting"
	"github.com/blocked/blocked/cuckoo"
	"github.com/blocked/blocked/fuse"
	"github.com/blocked/blocked/quotient"
	"github.com/blocked/blocked/ribbon"
	"github.com/blocked/blocked/scalable"
	"github.com/blocked/blocked/window"
)

type prober interface {
	io.WriterTo
	ContainsBatch(keys [][]byte, found []bool) int
}

// ourSubject takes the single calls as method values, which cost what a peer's do.
func ourSubject(name string, f prober, contains func([]byte) bool, add func([]byte), addBatch func([][]byte)) subject {
	s := subject{
		name: name, bytes: savedSize(f), add: addEach(add), addBatch: func(s keys.Set) { addBatch(s.Bytes) },
		probe: probeEach(contains), probeBatch: func(s keys.Set) { f.ContainsBatch(s.Bytes, found) },
	}
	if f, ok := f.(blocked.HashProber); ok {
		s.probeHashes = func(s keys.Set) { f.ContainsHashBatch(s.Hashes, found) }
	}
	return s
}

// growth is how many times its first capacity a scalable filter is given.
const growth = 10

func newScalable(n uint64, rate float64) subject {
	f := must(scalable.New(n/growth, rate))
	return ourSubject("scalable", f, f.Contains, func(key []byte) { check(f.TryAdd(key)) }, func(keys [][]byte) { must(f.TryAddBatch(keys)) })
}

func newCounting(n uint64, rate float64) subject {
	f := must(counting.New(n, rate))
	return ourSubject("counting", f, f.Contains, f.Add, f.AddBatch)
}

func newWindow(n uint64, rate float64) subject {
	f := must(window.New(n, rate, 24*time.Hour))
	return ourSubject("window", f, f.Contains, f.Add, f.AddBatch)
}

func newBlocked(n uint64, rate float64) subject {
	f := must(blocked.New(n, rate, blocked.WithAutoBlocksPerKey()))
	return ourSubject("blocked", f, f.Contains, f.Add, f.AddBatch)
}

func newClassic(n uint64, rate float64) subject {
	f := classic.NewWithEstimates(uint(n), rate)
	s := ourSubject("classic", f, f.Test, func(key []byte) { f.Add(key) }, nil)
	s.addBatch = nil
	return s
}

func newCuckoo(n uint64, rate float64) subject {
	f := must(cuckoo.New(n, rate))
	return ourSubject("cuckoo", f, f.Contains, func(key []byte) { check(f.TryAdd(key)) }, func(keys [][]byte) { must(f.TryAddBatch(keys)) })
}

func newQuotient(n uint64, rate float64) subject {
	f := must(quotient.New(n, rate))
	return ourSubject("quotient", f, f.Contains, func(key []byte) { check(f.TryAdd(key)) }, func(keys [][]byte) { must(f.TryAddBatch(keys)) })
}

func newFuse(_ uint64, rate float64) subject {
	b, f := must(fuse.NewBuilder(rate)), new(fuse.Filter)
	s := ourSubject("fuse", f, f.Contains, b.Add, b.AddBatch)
	s.finish = func() { *f = *must(b.Finish()) }
	s.probe = func(s keys.Set) { // a direct call, as its peer has
		for i, key := range s.Bytes {
			found[i] = f.Contains(key)
		}
	}
	return s
}

func newRibbon(_ uint64, rate float64) subject {
	b, f := must(ribbon.NewBuilder(rate)), new(ribbon.Filter)
	s := ourSubject("ribbon", f, f.Contains, b.Add, b.AddBatch)
	s.finish = func() { *f = *must(b.Finish()) }
	s.probe = func(s keys.Set) { // a direct call, as its peer has
		for i, key := range s.Bytes {
			found[i] = f.Contains(key)
		}
	}
	return s
}
