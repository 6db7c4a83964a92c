package blocked

import (
	"math/bits"

	"github.com/blocked/blocked/internal/model"
)

// Stats is the state of a filter, of any kind, at one moment. Every number in it is finite,
// so it suits JSON and expvar.Func.
type Stats struct {
	// Bytes is the filter's memory.
	Bytes uint64 `json:"bytes"`
	// Blocks, K and BlocksPerKey are as in [Plan]. They are 0 for the kinds that are not one array of blocks.
	Blocks       uint64 `json:"blocks"`
	K            int    `json:"k"`
	BlocksPerKey int    `json:"blocks_per_key"`
	// Parts counts the stages, generations, shards or layers, for the kinds that have them.
	Parts int `json:"parts,omitempty"`
	// FingerprintBits is the width of a slot, for the kinds that store fingerprints.
	FingerprintBits int `json:"fingerprint_bits,omitempty"`
	// Capacity and TargetRate are what the filter was made for.
	Capacity   uint64  `json:"capacity"`
	TargetRate float64 `json:"target_rate"`
	// Fill is the share of the bits that are set, or of the slots that are taken.
	Fill float64 `json:"fill"`
	// Count estimates the number of distinct keys added.
	Count uint64 `json:"count"`
	// Rate is the false-positive rate to expect now, worked out from the bits that are set.
	Rate float64 `json:"rate"`
	// OverCapacity is true when Count is past Capacity by more than the estimate's error.
	// Every added key is still found, but TargetRate is no longer promised. A cuckoo filter keeps it, but may refuse adds.
	OverCapacity bool `json:"over_capacity"`
	// Saturated is true when every bit is set. Count is then only a lower bound.
	Saturated bool `json:"saturated"`
	// Skewed is true when the keys lie more unevenly than chance allows, so that the rate may be above both TargetRate and Rate.
	// The usual causes are poor hashes given to the Hash methods, and keys routed to this filter by bits of their hash: use [Shard].
	// Chance alone sets it less than once in 10^8 filters. False is no proof of a good hash.
	Skewed bool `json:"skewed"`
}

// Stats reads the whole filter, and reports its state.
func (f *core) Stats() Stats {
	found, shape := f.live().survey(), f.plan.shape()
	o := shape.Observe(found.Set(), found.Pass, f.plan.Capacity)
	return Stats{
		Bytes: f.plan.Bytes(), Blocks: f.blocks, K: f.k, BlocksPerKey: f.blocksPerKey, Capacity: f.plan.Capacity, TargetRate: f.plan.TargetRate,
		Fill: o.Fill, Count: o.Count, Rate: o.Rate, OverCapacity: o.OverCapacity, Saturated: o.Saturated, Skewed: shape.Skewed(&found, o.Count),
	}
}

// laneSums is what a kernel finds in a run of blocks, which is short enough for float32 to keep four digits.
type laneSums struct {
	set  [lanes]uint32  // the set bits in each lane
	pass [lanes]float32 // summed over the blocks: the chance to pass, for a key that starts at each lane
}

// The bits of single blocks are counted only at the start of each run, since all would double the time.
const firstSampleBytes, laterSampleBytes = 256 * blockBytes, 16 * blockBytes

// survey counts the set bits, and finds the chance that a random key passes one block.
func (t *blockArray) survey() (found model.Survey) {
	sampleBytes := firstSampleBytes
	t.eachRun(func(_ int, run []byte) {
		var sums laneSums
		if t.simd {
			surveySIMD(&sums, &run[0], len(run)/blockBytes, t.k)
		} else {
			sums = surveyGeneric(run, t.k)
		}
		for lane := range lanes {
			found.Lanes[lane] += uint64(sums.set[lane])
			found.Pass += float64(sums.pass[lane])
		}
		countFills(&found.Fills, run[:min(len(run), sampleBytes)])
		sampleBytes = laterSampleBytes
	})
	found.Pass /= float64(lanes * t.blocks)
	return found
}

func countFills(fills *model.Fills, data []byte) {
	for ; len(data) > 0; data = data[blockBytes:] {
		b := (*block)(data)
		ones := func(at int) int { return bits.OnesCount64(le.Uint64(b[at:])) }
		fills[ones(0)+ones(8)+ones(16)+ones(24)+ones(32)+ones(40)+ones(48)+ones(56)]++
	}
}

func surveyGeneric(data []byte, k int) (sums laneSums) {
	for ; len(data) > 0; data = data[blockBytes:] {
		b := (*block)(data)
		var share [lanes]float32
		for lane := range share {
			n := bits.OnesCount64(uint64(le.Uint32(b[4*lane:]))<<32 | uint64(le.Uint32(b[32+4*lane:])))
			sums.set[lane] += uint32(n)
			share[lane] = float32(n) / 64
		}
		for first, chance := range share {
			for j := 1; j < k; j++ {
				chance = float32(chance * share[(first+j)&(lanes-1)]) // the conversion forbids a fused add
			}
			sums.pass[first] += chance
		}
	}
	return sums
}
