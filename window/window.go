// Package window is a Bloom filter that remembers the keys of the last period, and forgets older ones.
//
// It holds n blocked filters, its generations, 3 by default. Keys go into the newest. After each span of period / (n − 1),
// the oldest is emptied and becomes the newest. So a key is never forgotten within the period after its last add,
// and is gone one span later at most. The calls themselves turn the generations; there is no goroutine.
//
// A [Filter] has a fixed capacity, and a [Growing] one needs none.
//
// If the clock steps back, time stands still until it catches up: keys then stay longer, never shorter.
// The default clock is monotonic while the program runs, and the wall clock measures the time between a save and a load.
package window

import (
	"fmt"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/compose"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/option"
)

const (
	defaultGenerations, maxGenerations = 3, 64
	maxPeriod                          = 100 * 365 * 24 * time.Hour
)

// Filter is a window filter. Any number of goroutines may add to it, probe it and save it at once.
// Of all callers who TestAndAdd one key within a period, at most one is told that it is new.
// The zero Filter is good only as the receiver of [Filter.ReadFrom] or [Filter.UnmarshalBinary].
type Filter struct {
	core
}

type core struct {
	base   container.Base
	period time.Duration
	wheel  *wheel
}

// WithClock makes a filter, new or loaded, read the time from now, which must be safe for goroutines.
func WithClock(now func() time.Time) blocked.Option {
	return option.New(option.Clock, func(v *option.Values) { v.Clock = now })
}

// WithGenerations gives a new filter n generations, from 2 to 64; the default is 3. A key is gone
// period × n / (n − 1) after its last add, at most. Memory, and the time of a probe, grow with n.
func WithGenerations(n int) blocked.Option {
	return option.New(option.Generations, func(v *option.Values) { v.Generations = n })
}

// New returns an empty filter that remembers each key for period, which is at most 100 years. Its false-positive rate
// is at most rate while no period has more than capacity distinct keys, however they are spread in it.
func New(capacity uint64, rate float64, period time.Duration, opts ...blocked.Option) (*Filter, error) {
	base, v, err := container.NewBase(capacity, rate, opts, option.Clock|option.Generations)
	if err != nil {
		return nil, err
	}
	n := defaultGenerations
	if v.Has(option.Generations) {
		n = v.Generations
	}
	if n < 2 || n > maxGenerations {
		return nil, fmt.Errorf("%w: there must be 2 to %d generations; got %d", blocked.ErrInvalid, maxGenerations, n)
	}
	if err := checkPeriod(period); err != nil {
		return nil, err
	}
	return create(base, period, n, &v)
}

// planGeneration allows for a burst, or keys that are renewed: they can put a whole period's keys into every generation.
func planGeneration(capacity uint64, rate float64, generations int) (blocked.Plan, error) {
	return blocked.PlanForRate(capacity, rate/float64(generations), blocked.WithAutoBlocksPerKey())
}

func checkPeriod(period time.Duration) error {
	if period <= 0 || period > maxPeriod {
		return fmt.Errorf("%w: the period must be above 0 and at most 100 years; got %v", blocked.ErrInvalid, period)
	}
	return nil
}

func create(base container.Base, period time.Duration, n int, v *option.Values) (*Filter, error) {
	w, err := newWheel(period, n, v)
	if err != nil {
		return nil, err
	}
	plan, err := planGeneration(base.Capacity, base.Rate, n)
	if err == nil {
		err = mem.Check(uint64(n) * plan.Bytes())
	}
	generations := make([]compose.Part, n)
	for i := 0; i < n && err == nil; i++ {
		generations[i].Plain, err = blocked.NewFromPlan(plan)
	}
	if err != nil {
		return nil, err
	}
	w.start(generations, w.now())
	return &Filter{core{base, period, w}}, nil
}

// Period returns how long a key is remembered, at least.
func (f *core) Period() time.Duration { return f.period }

// Stats reads the whole filter, and reports its state. Parts counts the generations, and Count is
// that of the fullest. OverCapacity says that a burst has overfilled one; that ends when it is emptied.
func (f *core) Stats() blocked.Stats {
	all, each := compose.Stats(f.turn().generations)
	all.Capacity, all.TargetRate = f.base.Capacity, f.base.Rate
	for _, generation := range each {
		all.Count = max(all.Count, generation.Count)
	}
	return all
}

// Clear removes every key. A key that is added meanwhile may be removed too.
func (f *core) Clear() {
	for _, generation := range f.turn().generations {
		generation.Shared.Clear()
	}
}

func (f *core) turn() *turn {
	f.base.Live()
	return f.wheel.advance()
}

// A probe takes no lock, so it could look at the newest generation just before a key is renewed there,
// and at the oldest just after that is emptied. So one that overlaps with a turn is repeated.
func (f *core) contains(hash uint64) bool {
	t := f.turn()
	found := compose.Contains(t.generations, hash)
	if !found && t.over.Load() {
		f.wheel.still(func(t *turn) { found = compose.Contains(t.generations, hash) })
	}
	return found
}

func (f *core) containsKeys(keys *keyhash.Keys, found []bool) int {
	t := f.turn()
	count := compose.ContainsKeys(t.generations, &f.base.Hasher, keys, found)
	if t.over.Load() {
		f.wheel.still(func(t *turn) { count = compose.ContainsKeys(t.generations, &f.base.Hasher, keys, found) })
	}
	return count
}

func (f *core) add(hash uint64) {
	if !compose.Contains(f.turn().generations[:1], hash) {
		f.wheel.renew(hash, false)
	}
}

func (f *core) testAndAdd(hash uint64) bool {
	return compose.Contains(f.turn().generations[:1], hash) || f.wheel.renew(hash, true)
}

func (f *core) addKeys(keys *keyhash.Keys) { f.renewKeys(keys, nil) }

func (f *core) testAndAddKeys(keys *keyhash.Keys, found []bool) int {
	return f.renewKeys(keys, keys.Answers(found))
}

// renewKeys also gives the answers and their count, unless found is nil.
func (f *core) renewKeys(keys *keyhash.Keys, found []bool) (count int) {
	var sieve compose.Sieve
	for at := 0; at < keys.Len(); {
		f.turn()
		n := sieve.Load(&f.base.Hasher, keys, at)
		f.wheel.renewAll(&sieve, found != nil)
		sieve.Report(found, at, n)
		fresh, _ := sieve.Left()
		count, at = count+n-len(fresh), at+n
	}
	return count
}
