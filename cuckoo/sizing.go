package cuckoo

import (
	"fmt"
	"math"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/mem"
)

const (
	// With fewer bits, a bucket has too few partners for the filter to fill.
	minWidth, maxWidth = 8, 32
	maxBuckets         = 1 << 32
)

// validWidth leaves out 31: two such slots, at their offset in a byte, do not fit a word.
func validWidth(width uint64) bool { return width >= minWidth && width <= maxWidth && width != 31 }

// fullRate is the rate when every slot of both buckets is taken.
func fullRate(width uint64) float64 { return 2 * bucketSlots / float64(uint64(1)<<width-1) }

// New returns an empty filter that takes capacity distinct keys, and usually a few percent more,
// with a false-positive rate of at most rate. The lowest rate is 1.9e-9.
func New(capacity uint64, rate float64, opts ...blocked.Option) (*Filter, error) {
	base, _, err := container.NewBase(capacity, rate, opts, 0)
	if err != nil {
		return nil, err
	}
	l, err := plan(capacity, rate)
	if err != nil {
		return nil, err
	}
	data, err := mem.Alloc(l.bytes())
	return loaded(core{base: base, data: data, layout: l}, err)
}

// BytesFor returns the memory that [New] would take, without allocating it.
func BytesFor(capacity uint64, rate float64) (uint64, error) {
	l, err := plan(capacity, rate)
	if err != nil {
		return 0, err
	}
	return l.bytes(), nil
}

func plan(capacity uint64, rate float64) (layout, error) {
	if err := container.CheckRate(rate); err != nil {
		return layout{}, err
	}
	if rate < fullRate(maxWidth) {
		return layout{}, fmt.Errorf("%w: a cuckoo filter cannot deliver a rate of %v; a rate of 1.9e-9 would work", blocked.ErrInvalid, rate)
	}
	width := uint64(minWidth)
	for !validWidth(width) || fullRate(width) > rate {
		width++
	}
	// Large filters first refuse a key at a load of about 97%. Small ones vary more, and get more room.
	n := min(capacity, bucketSlots*maxBuckets)
	buckets := (n*100/94+2*uint64(math.Sqrt(float64(n))))/bucketSlots + 8
	if buckets > maxBuckets {
		return layout{}, fmt.Errorf("%w: %d keys are past the limit of 2^32 buckets (1.6e10 keys)", blocked.ErrTooLarge, capacity)
	}
	return newLayout(buckets, width), nil
}

// Stats reads the whole filter, and reports its state. Fill is the share of slots taken, and Count is exact, with
// every copy of a key. Past the capacity adds may fail, but TargetRate still holds.
func (f *core) Stats() blocked.Stats {
	f.base.Live()
	defer f.image.Sweep()()
	count, skewed := f.survey()
	fill := float64(count) / float64(bucketSlots*f.buckets)
	return blocked.Stats{
		Bytes: f.bytes(), FingerprintBits: int(f.width), Capacity: f.base.Capacity, TargetRate: f.base.Rate,
		Fill: fill, Count: count, Rate: fill * fullRate(f.width), OverCapacity: count > f.base.Capacity, Skewed: skewed,
	}
}
