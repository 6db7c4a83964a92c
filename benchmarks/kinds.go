package main

import (
	"io"
	"time"

	"github.com/blocked/blocked/benchmarks/internal/keys"
	"github.com/blocked/blocked/counting"
	"github.com/blocked/blocked/scalable"
	"github.com/blocked/blocked/window"
)

type prober interface {
	io.WriterTo
	ContainsBatch(keys [][]byte, found []bool) int
}

// ourSubject takes the single calls as method values, which cost what a peer's do.
func ourSubject(name string, f prober, contains func([]byte) bool, add func([]byte), addBatch func([][]byte)) subject {
	return subject{
		name: name, bytes: savedSize(f), add: addEach(add), addBatch: func(s keys.Set) { addBatch(s.Bytes) },
		probe: probeEach(contains), probeBatch: func(s keys.Set) { f.ContainsBatch(s.Bytes, found) },
	}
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
