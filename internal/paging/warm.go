package paging

import (
	"time"

	"github.com/blocked/blocked/internal/mem"
)

const (
	// A read that waits alone costs about as much as so many that are in flight together.
	lonelyCost = 8
	// The whole file is read once the misses have cost as much as requests for one page in so many.
	pagesPerRequest = 4
	// Misses are forgotten after the time of a tally, if they have taken less than one part in idleShare of it.
	tallyTime, idleShare = 10 * time.Second, 10
	// After the file has been read, it is not read again for leastRest, or for restFactor times as long as that took.
	leastRest, restFactor = time.Minute, 50
)

// account decides when to read the whole file.
type account struct {
	tally
	reading  bool
	restTill time.Duration
}

// tally adds up the misses since some moment.
type tally struct {
	start, waited time.Duration
	cost          uint64
	// The first pages that missed are tried again, to see whether pages stay in memory.
	first  [8]uint64
	firsts int
}

// noteMiss is told of a load that waited, and of how many more are thought to miss with it.
func (p *Pager) noteMiss(at uint64, wait time.Duration, others uint64) {
	p.mu.Lock()
	t, moment := &p.account.tally, now()
	if age := moment - t.start; t.cost == 0 || age > tallyTime && t.waited < age/idleShare {
		*t = tally{start: moment}
	}
	cost := lonelyCost + others
	t.cost, t.waited = t.cost+cost, t.waited+wait*time.Duration(cost)/lonelyCost
	if t.firsts < len(t.first) {
		t.first[t.firsts] = at
		t.firsts++
	}
	due, full := t.cost >= p.pages()/pagesPerRequest, *t
	if due {
		*t = tally{}
	}
	p.mu.Unlock()

	if due && p.stayed(full.first[:full.firsts]) && p.claimReading() {
		p.warming.Add(1)
		go func() {
			defer p.warming.Done()
			p.readAll()
		}()
	}
}

// stayed reports whether most of some pages that were read are still in memory.
func (p *Pager) stayed(offsets []uint64) bool {
	gone := 0
	for _, at := range offsets {
		if p.timeLoad(at) > 0 {
			gone++
		}
	}
	return 2*gone < len(offsets)
}

func (p *Pager) warmNow() {
	if p.claimReading() {
		p.readAll()
	}
}

func (p *Pager) claimReading() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	a := &p.account
	if a.reading || now() < a.restTill {
		return false
	}
	if uint64(len(p.mapping)) > mem.Spare() {
		a.restTill = now() + leastRest
		return false
	}
	a.reading = true
	return true
}

func (p *Pager) readAll() {
	start := now()
	_ = p.Preload(p.mapping) // the probes will meet the same fault
	p.mu.Lock()
	defer p.mu.Unlock()
	// If the file is soon cold again, memory is short, and reading it once more would only push other pages out.
	p.account = account{restTill: now() + max(leastRest, restFactor*(now()-start))}
}
