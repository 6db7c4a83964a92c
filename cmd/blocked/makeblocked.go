package main

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/tally"
)

// blockedMaker fills the filter as it reads, if it has a capacity.
// Without one it spools the hashes, counts them, and fills the filter in a second pass.
type blockedMaker struct {
	job     *buildJob
	counter tally.Counter
	spool   tally.Spool
	pending []uint64
	filter  *blocked.Filter
	stats   blocked.Stats // of the filter, once it is filled
}

func newBlockedMaker(j *buildJob) (maker, error) {
	m := &blockedMaker{job: j}
	m.spool.Dir = j.tempDir
	if j.sized {
		return m, m.allocate(uint64(j.capacity))
	}
	return m, nil
}

func (m *blockedMaker) close() { m.spool.Close() }

func (m *blockedMaker) allocate(capacity uint64) error {
	plan, err := choosePlan(capacity, float64(m.job.rate), m.job.blocksPerKey)
	if err == nil {
		m.filter, err = blocked.NewFromPlan(plan, m.job.options...)
	}
	return err
}

func (m *blockedMaker) add(hashes []uint64) error {
	m.counter.Add(hashes)
	switch {
	case !m.job.sized:
		return m.spool.Add(hashes)
	case m.counter.Exact() && m.counter.Distinct() > uint64(m.job.capacity):
		return m.job.overCapacity(fmt.Sprint("at least ", m.counter.Distinct()))
	case runtime.GOMAXPROCS(0) <= 4: // one core keeps up with a few that parse; more need help
		m.filter.AddHashBatch(hashes)
	default:
		m.pending = append(m.pending, hashes...)
		if len(m.pending) >= tally.SpoolChunk {
			m.filter.AddHashBatchParallel(m.pending)
			m.pending = m.pending[:0]
		}
	}
	return nil
}

func (m *blockedMaker) finish(ctx context.Context) (_ made, err error) {
	if m.job.sized {
		m.filter.AddHashBatchParallel(m.pending)
		m.stats = m.filter.Stats()
		if m.overfull() {
			err = m.job.overCapacity(fmt.Sprint("about ", m.stats.Count))
		}
	} else if err = m.fillFromSpool(ctx, m.counter.AtMost()); err == nil && m.overfull() {
		// Only keys that were chosen to fool the estimate get here.
		err = m.fillFromSpool(ctx, m.counter.Total())
	}
	return made{m.filter, m.stats, m.counter.Distinct(), m.counter.Exact()}, err
}

func (m *blockedMaker) fillFromSpool(ctx context.Context, capacity uint64) error {
	if err := m.allocate(capacity); err != nil {
		return err
	}
	var added atomic.Uint64
	total := m.counter.Total()
	m.job.progress.show(func() string { return fmt.Sprintf("filling: %d%%", 100*added.Load()/total) })
	err := m.spool.Replay(func(hashes []uint64) error {
		m.filter.AddHashBatchParallel(hashes)
		added.Add(uint64(len(hashes)))
		return ctx.Err()
	})
	if err == nil {
		m.stats = m.filter.Stats()
	}
	return err
}

// overfull reports whether the filter got more distinct keys than its capacity. Where they
// are too many to count exactly, the filter's own bits decide.
func (m *blockedMaker) overfull() bool {
	return !m.counter.Exact() && m.counter.Total() > m.stats.Capacity && missesItsRate(m.stats)
}

// missesItsRate reports whether a filter is too full to keep its promise.
func missesItsRate(s blocked.Stats) bool {
	return s.OverCapacity || s.Count > s.Capacity && s.Rate > s.TargetRate
}
