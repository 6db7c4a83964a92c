package counting

import (
	"fmt"
	"math/bits"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/model"
)

// New returns an empty filter that holds capacity distinct keys at once, with a false-positive rate of at most rate.
// Past its capacity it still finds every key, but the rate rises. The lowest rate is about 1e-7, or 1e-6 for a tiny filter.
//
// Keys share counters, so keys that are each held three times or more saturate some. If such keys keep coming and going,
// those counters pile up and take room as keys do, until the filter is rebuilt. Stats then reports OverCapacity.
func New(capacity uint64, rate float64, opts ...blocked.Option) (*Filter, error) {
	base, _, err := container.NewBase(capacity, rate, opts, 0)
	if err != nil {
		return nil, err
	}
	shape, err := plan(capacity, rate)
	if err != nil {
		return nil, err
	}
	data, err := mem.Alloc(shape.Blocks * blockBytes)
	return loaded(core{base: base, data: data, blocks: shape.Blocks, k: uint64(shape.K)}, err)
}

// BytesFor returns the memory that [New] would take, without allocating it.
func BytesFor(capacity uint64, rate float64) (uint64, error) {
	shape, err := plan(capacity, rate)
	return shape.Blocks * blockBytes, err
}

func plan(capacity uint64, rate float64) (model.Shape, error) {
	if err := container.CheckRate(rate); err != nil {
		return model.Shape{}, err
	}
	layout := model.Shape{BlocksPerKey: 1, Counters: true}
	shape, ok := layout.Smallest(capacity, rate)
	if ok {
		return shape, nil
	}
	cause := blocked.ErrInvalid
	layout.Blocks = model.Sparsest(capacity, 1)
	if layout.Blocks == model.MaxBlocks {
		cause = blocked.ErrTooLarge
	}
	if _, lowest := layout.Best(capacity); lowest < 0.9 {
		return shape, fmt.Errorf("%w: a counting filter cannot hold %d keys at a rate of %v; a rate of %.2g would work", cause, capacity, rate, 1.06*lowest)
	}
	return shape, fmt.Errorf("%w: %d keys are past the limit of 2^32 blocks (256 GiB)", cause, capacity)
}

// Stats reads the whole filter, and reports its state. Fill is the share of counters above 0, and Count is of distinct keys.
func (f *core) Stats() blocked.Stats {
	f.base.Live()
	defer f.image.Sweep()()
	var (
		found model.Survey
		pass  float64
	)
	for data := f.data; len(data) > 0; data = data[blockBytes:] {
		var shares [words]float64
		used := 0
		for i := range shares {
			counters := le.Uint64(data[8*i:])
			counters |= counters >> 1
			n := bits.OnesCount64((counters | counters>>2) & lowBits)
			used, shares[i] = used+n, float64(n)/16
			found.Lanes[i] += uint64(n)
		}
		found.Fills[used]++
		for first, chance := range shares {
			for j := uint64(1); j < f.k; j++ {
				chance *= shares[(uint64(first)+j)%words]
			}
			pass += chance
		}
	}
	shape := model.Shape{Blocks: f.blocks, K: int(f.k), BlocksPerKey: 1, Counters: true}
	found.Pass = pass / float64(words*f.blocks)
	o := shape.Observe(found.Set(), found.Pass, f.base.Capacity)
	return blocked.Stats{
		Bytes: f.blocks * blockBytes, Blocks: f.blocks, K: shape.K, BlocksPerKey: 1, Capacity: f.base.Capacity, TargetRate: f.base.Rate,
		Fill: o.Fill, Count: o.Count, Rate: o.Rate, OverCapacity: o.OverCapacity, Saturated: o.Saturated, Skewed: shape.Skewed(&found, o.Count),
	}
}
