// Package paging tells the system how a mapped filter is read, so that a file that is not in memory costs little.
//
// A mapping is marked as read at random, and so a fault reads one page. Now and then a probe times its own load, which
// takes no system call. If that waited for the disk, the mapping counts as cold. Every probe is then timed, and a batch asks
// for all its pages at once, until many in a row have not waited. Once the misses have cost about as much as
// reading the whole file would, and if the file can stay in memory, it is read in the background.
//
// All of this is advice, and changes no answer. A nil Pager gives none.
package paging

import (
	"math/rand/v2"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// smallest is the size below which one read-ahead takes most of a file anyway.
	smallest = 1 << 20
	// Of a warm mapping's keys, one in warmPeriod is timed. It is a power of two.
	warmPeriod = 1024
	// A cold mapping is warm again after so many timed loads in a row have not waited.
	hitsToWarm = 256
	// StepLen is how many keys of a cold batch have their reads in flight together.
	StepLen = 512
	// mostTimed is how many of a step's loads are timed. If none waits, asking for every page would cost more than it saves.
	mostTimed = 64
	// slowLoad is more than a fault takes that finds its page in memory, and less than a disk does.
	slowLoad = 10 * time.Microsecond
)

var pageSize = uint64(os.Getpagesize())

// Pager advises on one mapping. Its methods are safe for goroutines, but for Close.
type Pager struct {
	skipMask  atomic.Uint32 // warmPeriod−1, or 0 while the mapping is cold
	mapping   []byte
	payloadAt uint64
	_         [64]byte // keeps the fields that change off the line that every probe reads

	hitsLeft atomic.Int32
	faults   atomic.Int64 // the process's major faults at the last slow load
	sweeps   atomic.Int32
	mu       sync.Mutex
	account  account
	closed   atomic.Bool
	warming  sync.WaitGroup
}

// New returns the Pager of a whole mapping, whose payload starts at payloadAt. It is nil where advice is of no use.
func New(mapping []byte, payloadAt uint64) *Pager {
	if len(mapping) < smallest || !adviseRandom(mapping) {
		return nil
	}
	p := &Pager{mapping: mapping, payloadAt: payloadAt}
	p.hitsLeft.Store(hitsToWarm)
	p.faults.Store(majorFaults())
	return p
}

// Due reports whether a single probe must call Fetch first.
func (p *Pager) Due(hash uint64) bool { return p != nil && uint32(hash>>20)&p.skipMask.Load() == 0 }

// BatchDue reports whether a batch must start with Batch.
func (p *Pager) BatchDue(keys int) bool {
	return p != nil && (keys >= warmPeriod || rand.Uint32()&p.skipMask.Load() < uint32(keys))
}

// Batch calls watch for a few keys of a batch, and then probe for step after step while the mapping is cold.
// Both must Fetch. Batch returns how many keys were probed; the others need no care.
func (p *Pager) Batch(keys int, watch func(at int), probe func(at, n int)) (done int) {
	// The keys are chosen at random, since the first may be the same popular one in every batch.
	for range 1 + min(keys/(8*warmPeriod), mostTimed) {
		watch(rand.IntN(keys))
	}
	for done < keys && p.skipMask.Load() == 0 {
		n := min(StepLen, keys-done)
		probe(done, n)
		if done == 0 && uint64(keys) >= p.pages() && p.hitsLeft.Load() == hitsToWarm {
			p.warmNow() // the batch would touch most pages
		}
		done += n
	}
	return done
}

func (p *Pager) pages() uint64 { return uint64(len(p.mapping)) / pageSize }

// Fetch is given the offsets in the payload that some probes are about to read.
// It loads them one by one. Once a load waits for the disk, it asks for all the rest at once.
func (p *Pager) Fetch(offsets []uint64) {
	for i, offset := range offsets[:min(len(offsets), mostTimed)] {
		wait := p.timeLoad(p.payloadAt + offset)
		if wait == 0 {
			continue
		}
		p.hitsLeft.Store(hitsToWarm)
		p.skipMask.Store(0)
		if p.sweeps.Load() == 0 { // or faults read ahead by themselves
			rest := offsets[i+1:]
			p.request(rest)
			p.noteMiss(p.payloadAt+offset, wait, uint64(len(rest)/(i+1)))
		}
		return
	}
	if p.skipMask.Load() == 0 && p.hitsLeft.Add(-int32(min(len(offsets), mostTimed))) <= 0 {
		p.skipMask.Store(warmPeriod - 1)
	}
}

func (p *Pager) request(offsets []uint64) {
	last := ^uint64(0)
	for _, offset := range offsets {
		if start := (p.payloadAt + offset) &^ (pageSize - 1); start != last && start < uint64(len(p.mapping)) {
			adviseNeeded(p.mapping[start : start+1])
			last = start
		}
	}
}

var epoch = time.Now()

func now() time.Duration { return time.Since(epoch) }

// timeLoad returns how long the load of a byte waited for the disk, or 0.
func (p *Pager) timeLoad(at uint64) time.Duration {
	if at >= uint64(len(p.mapping)) {
		return 0
	}
	start := now()
	runtime.KeepAlive(load(&p.mapping[at]))
	took := now() - start
	if took < slowLoad {
		return 0
	}
	// The thread may only have lost its core.
	if faults := majorFaults(); p.faults.Swap(faults) == faults {
		return 0
	}
	return took
}

// load is not inlined, so that the compiler leaves it between the two readings of the clock.
//
//go:noinline
func load(b *byte) byte { return *b }

// Close stops any reading in the background. It must come before the mapping ends.
func (p *Pager) Close() {
	if p != nil {
		p.closed.Store(true)
		p.warming.Wait()
	}
}
