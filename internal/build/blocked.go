package build

import (
	"context"
	"fmt"
	"runtime"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/tally"
)

// Plan sizes a blocked filter. With blocksPerKey 0, it chooses them.
func Plan(capacity uint64, rate float64, blocksPerKey int) (blocked.Plan, error) {
	if blocksPerKey == 0 {
		return blocked.PlanForRate(capacity, rate, blocked.WithAutoBlocksPerKey())
	}
	return blocked.PlanForRate(capacity, rate, blocked.WithBlocksPerKey(blocksPerKey))
}

// blockedMaker fills the filter as it reads, if it has a capacity.
// Without one it spools the hashes, counts them, and fills the filter in a second pass.
type blockedMaker struct {
	order
	counter tally.Counter
	spool   tally.Spool
	pending []uint64
	filter  *blocked.Filter
	stats   blocked.Stats // of the filter, once it is filled
}

func newBlockedMaker(o order) (maker, error) {
	m := &blockedMaker{order: o}
	m.spool.Dir = o.tempDir
	if o.Sized {
		return m, m.allocate(o.Capacity)
	}
	return m, nil
}

func (m *blockedMaker) close() { m.spool.Close() }

func (m *blockedMaker) allocate(capacity uint64) error {
	plan, err := Plan(capacity, m.Rate, m.BlocksPerKey)
	if err == nil {
		m.filter, err = blocked.NewFromPlan(plan, m.hashing...)
	}
	return err
}

func (m *blockedMaker) add(hashes []uint64) error {
	m.counter.Add(hashes)
	switch {
	case !m.Sized:
		return m.spool.Add(hashes)
	case m.counter.Exact() && m.counter.Distinct() > m.Capacity:
		return m.overCapacity(fmt.Sprint("at least ", m.counter.Distinct()))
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

func (m *blockedMaker) finish(ctx context.Context) (_ Made, err error) {
	if m.Sized {
		m.filter.AddHashBatchParallel(m.pending)
		m.stats = m.filter.Stats()
		if m.overfull() {
			err = m.overCapacity(fmt.Sprint("about ", m.stats.Count))
		}
	} else {
		err = m.fillFromSpool(ctx, m.counter.AtMost())
		if err == nil && m.overfull() {
			// Only keys that were chosen to fool the estimate get here.
			err = m.fillFromSpool(ctx, m.counter.Total())
		}
	}
	return Made{m.filter, m.stats, m.counter.Distinct(), m.counter.Exact()}, err
}

func (m *blockedMaker) fillFromSpool(ctx context.Context, capacity uint64) error {
	if err := m.allocate(capacity); err != nil {
		return err
	}
	m.progress.Filled.Store(0)
	err := m.spool.Replay(func(hashes []uint64) error {
		m.filter.AddHashBatchParallel(hashes)
		m.progress.Filled.Add(uint64(len(hashes)))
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
	return !m.counter.Exact() && m.counter.Total() > m.stats.Capacity && MissesItsRate(m.stats)
}

// MissesItsRate reports whether a filter is too full to keep its promise.
func MissesItsRate(s blocked.Stats) bool {
	return s.OverCapacity || s.Count > s.Capacity && s.Rate > s.TargetRate
}
