package window

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/compose"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/internal/stripe"
)

// wheel turns the generations as time passes.
type wheel struct {
	clock   func() time.Time // nil for the system's
	span    time.Duration
	current atomic.Pointer[turn]
	turning sync.Mutex
	// An add holds any one lock, and a turn holds all, so that no key goes into a generation that is being emptied.
	// Only the newest generation is written meanwhile, and so that one alone decides who was first with a key.
	locks stripe.Locks
}

// turn is the order of the generations during one span.
type turn struct {
	generations []compose.Part // the newest first
	start       time.Time
	over        atomic.Bool // set before any generation is emptied
}

func newWheel(period time.Duration, generations int, v *option.Values) (*wheel, error) {
	if v.Has(option.Clock) && v.Clock == nil {
		return nil, fmt.Errorf("%w: the clock is nil", blocked.ErrInvalid)
	}
	spans := time.Duration(generations - 1)
	return &wheel{clock: v.Clock, span: (period + spans - 1) / spans, locks: make(stripe.Locks, stripe.Max/4)}, nil
}

// start takes over plain generations, of which the newest began at that time.
func (w *wheel) start(generations []compose.Part, began time.Time) {
	for i, generation := range generations {
		generations[i] = generation.Share()
	}
	w.current.Store(&turn{generations: generations, start: began})
}

func (w *wheel) now() time.Time {
	if w.clock == nil {
		return time.Now()
	}
	return w.clock()
}

// age returns the time since the turn began. It is negative if the clock has stepped back.
func (w *wheel) age(t *turn) time.Duration {
	if w.clock == nil {
		return time.Since(t.start) // reads one system clock, where Now reads two
	}
	return w.clock().Sub(t.start)
}

// advance empties the generations whose time is up, and returns the turn for now.
func (w *wheel) advance() *turn {
	t := w.current.Load()
	if w.age(t) < w.span {
		return t
	}
	w.turning.Lock()
	defer w.turning.Unlock()
	t, now := w.current.Load(), w.now()
	steps := now.Sub(t.start) / w.span
	if steps < 1 {
		return t
	}
	n := len(t.generations)
	next, kept := &turn{start: now}, 0
	if steps < time.Duration(n) {
		next.start, kept = t.start.Add(steps*w.span), n-int(steps)
	}
	next.generations = slices.Concat(t.generations[kept:], t.generations[:kept])
	w.locks.WithAll(func() {
		t.over.Store(true)
		for _, expired := range t.generations[kept:] {
			expired.Shared.Clear()
		}
		w.current.Store(next)
	})
	return next
}

// still calls use while the wheel cannot turn.
func (w *wheel) still(use func(*turn)) {
	w.turning.Lock()
	defer w.turning.Unlock()
	use(w.current.Load())
}

// renew adds a hash to the newest generation. If test is set, it reports whether any had it.
func (w *wheel) renew(hash uint64, test bool) (seen bool) {
	lock := w.locks.For(hash)
	lock.Lock()
	generations := w.current.Load().generations
	if test {
		seen = generations[0].Shared.TestAndAddHash(hash) || compose.Contains(generations[1:], hash)
	} else {
		generations[0].Add(hash)
	}
	lock.Unlock()
	return seen
}

// renewAll is renew for a sieve that is not empty. If test is set, it leaves the keys that no generation had.
func (w *wheel) renewAll(sieve *compose.Sieve, test bool) {
	hashes, _ := sieve.Left()
	lock := w.locks.For(hashes[0])
	lock.Lock()
	defer lock.Unlock()
	generations := w.current.Load().generations
	if test {
		sieve.AddTo(generations[0])
		sieve.Drop(generations[1:])
	} else {
		generations[0].Shared.AddHashBatch(hashes)
	}
}
