package quotient

import (
	"fmt"
	"math/bits"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/mem"
)

// Change reports what [Filter.Double] or [Filter.Union] did. Rate is the false-positive
// rate with the keys that the filter holds, and TargetRate is what it promises up to Capacity.
type Change struct {
	Before, After blocked.Stats
}

// Double doubles the capacity, and keeps every key. One bit of each remainder moves to its quotient, so the rate is
// as before for now, and doubles as the new room fills. It needs memory for both slot arrays. After an error f is unchanged.
func (f *Filter) Double() (Change, error) {
	f.base.Live()
	return f.rebuild(2*f.homes, max(1, 2*f.base.Capacity), &f.core)
}

// Union adds every key of g to f, each as often as g has it. f takes the larger of the two capacities, and doubles if the
// keys need more. The two rates add up. It needs memory for a new slot array. After an error f is unchanged.
//
// The filters must hash alike, and have been made with the same capacity and rate. Either may have been doubled since.
func (f *Filter) Union(g *Filter) (Change, error) {
	if g == nil {
		return Change{}, fmt.Errorf("%w: the filter is nil", blocked.ErrInvalid)
	}
	if err := f.base.Live().Mismatch(g.base.Live().Spec); err != nil {
		return Change{}, err
	}
	// Cutting the longer fingerprints down would cost their filter its rate.
	if f.universe() != g.universe() {
		return Change{}, fmt.Errorf("%w: fingerprints below %d and below %d; make both filters with the same capacity and rate",
			blocked.ErrIncompatible, f.universe(), g.universe())
	}
	homes, capacity := f.homes, f.base.Capacity
	if g.base.Capacity > capacity {
		homes, capacity = g.homes, g.base.Capacity
	}
	if f.count+g.count > capacity {
		homes, capacity = 2*homes, 2*capacity
	}
	return f.rebuild(homes, capacity, &f.core, &g.core)
}

// rebuild gives f a new slot array, with the fingerprints of the sources.
func (f *Filter) rebuild(homes, capacity uint64, sources ...*core) (change Change, err error) {
	universe := f.universe()
	switch {
	case homes > maxHomes:
		return change, fmt.Errorf("%w: %d keys are past the limit of 2^38 slots", blocked.ErrTooLarge, capacity)
	case universe < 2*homes:
		return change, fmt.Errorf("%w: the remainders have no bit left to give; build a new filter from the keys", blocked.ErrFull)
	}
	next := core{base: f.base, slotArray: slotArray{homes: homes, width: uint64(bits.TrailingZeros64(universe / homes))}}
	next.base.Capacity, next.base.Rate = capacity, max(f.base.Rate, next.rateAt(capacity))
	next.data, err = mem.Alloc(next.bytes())
	if err != nil {
		return change, err
	}
	fits := true
	for _, source := range sources {
		source.walk(func(fingerprint uint64) { fits = fits && next.insert(next.split(fingerprint)) })
		next.count += source.count
	}
	if !fits {
		return change, errCrowded
	}
	change = Change{f.Stats(), next.Stats()}
	f.core = next
	return change, nil
}
