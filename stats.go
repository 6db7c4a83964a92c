package blocked

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Stats is the state of a filter at one moment. Every number in it is finite.
type Stats struct {
	// Bytes is the size of the blocks.
	Bytes uint64 `json:"bytes"`
	// Blocks, K and BlocksPerKey are as in [Plan].
	Blocks       uint64 `json:"blocks"`
	K            int    `json:"k"`
	BlocksPerKey int    `json:"blocks_per_key"`
	// Capacity and TargetRate are what the filter was made for.
	Capacity   uint64  `json:"capacity"`
	TargetRate float64 `json:"target_rate"`
	// Fill is the share of the bits that are set.
	Fill float64 `json:"fill"`
	// Count estimates the number of distinct keys added.
	Count uint64 `json:"count"`
	// Rate is the false-positive rate to expect now, worked out from the bits that are set.
	Rate float64 `json:"rate"`
	// Saturated is true when every bit is set. Count is then only a lower bound.
	Saturated bool `json:"saturated"`
}

// Stats reads the whole filter, and reports its state.
func (f *core) Stats() Stats {
	set, pass := f.live().survey()
	total := float64(f.blocks * blockBits)

	// In a lane with two of a key's bits, they coincide one time in 64.
	distinct := float64(f.k) - float64(max(0, f.k-lanes))/64
	// A saturated filter is counted as if half a bit were still clear.
	fill := min(float64(set), total-0.5) / total
	count := math.Log1p(-fill) / math.Log1p(-distinct/total) / float64(f.blocksPerKey)

	return Stats{
		Bytes: f.plan.Bytes(), Blocks: f.blocks, K: f.k, BlocksPerKey: f.blocksPerKey,
		Capacity: f.plan.Capacity, TargetRate: f.plan.Rate,
		Fill:      float64(set) / total,
		Count:     uint64(math.Round(count)),
		Rate:      f.plan.shape().ObservedRate(pass, count),
		Saturated: set == f.blocks*blockBits,
	}
}

// survey counts the set bits, and finds the chance that a random key passes one block.
func (t *table) survey() (set uint64, pass float64) {
	for data := t.data; len(data) > 0; data = data[blockBytes:] {
		var share [lanes]float64
		for lane := range share {
			n := bits.OnesCount32(binary.LittleEndian.Uint32(data[4*lane:])) + bits.OnesCount32(binary.LittleEndian.Uint32(data[32+4*lane:]))
			set += uint64(n)
			share[lane] = float64(n) / 64
		}
		for first := range lanes {
			chance := 1.0
			for j := range t.k {
				chance *= share[(first+j)%lanes]
			}
			pass += chance
		}
	}
	return set, pass / float64(lanes*t.blocks)
}
