package model

import (
	"math/bits"
	"sort"
)

// MaxBlocks is the most blocks in a filter. A key's block then depends on the
// high half of its hash, which leaves the low half to choose the bits.
const MaxBlocks = 1 << 32

// Best returns the shape with that many blocks whose k gives the lowest rate, and that rate.
func Best(keys, blocks uint64, blocksPerKey int) (Shape, float64) {
	keys = max(keys, 1)
	load := float64(keys) * float64(blocksPerKey) / float64(blocks)
	// The rate has one minimum in k. This guess is a step or two from it.
	best := Shape{blocks, max(1, int(min(MaxK, 400/(load+11)+0.5))), blocksPerKey}
	rate := best.Rate(keys)
	for _, step := range [...]int{-1, 1} {
		start := best.K
		for next := (Shape{blocks, start + step, blocksPerKey}); next.K >= 1 && next.K <= MaxK; next.K += step {
			nextRate := next.Rate(keys)
			if nextRate >= rate {
				break
			}
			best, rate = next, nextRate
		}
		if best.K != start {
			break
		}
	}
	return best, rate
}

// Sparsest returns the most blocks worth giving to that many keys: one for each key placed.
func Sparsest(keys uint64, blocksPerKey int) uint64 {
	return min(RoundUp(max(1, min(keys, MaxBlocks)*uint64(blocksPerKey))), MaxBlocks)
}

// Smallest returns the smallest shape that holds the keys at the rate, if any up to Sparsest does.
func Smallest(keys uint64, rate float64, blocksPerKey int) (Shape, bool) {
	var found Shape
	blocks := SearchBlocks(Sparsest(keys, blocksPerKey), func(blocks uint64) bool {
		shape, got := Best(keys, blocks, blocksPerKey)
		if got <= rate {
			found = shape
		}
		return got <= rate
	})
	return found, blocks > 0
}

// Capacity returns the most keys, up to limit, that the shape holds at the rate.
func (s Shape) Capacity(rate float64, limit uint64) uint64 {
	low := uint64(0)
	for low < limit {
		if mid := limit - (limit-low)/2; s.Rate(mid) <= rate {
			low = mid
		} else {
			limit = mid - 1
		}
	}
	return low
}

// A round block count has at most this many significant bits. Rounding up then
// costs under 0.2%, and leaves a large count divisible by a high power of two.
const roundBits = 10

// RoundUp returns the least round block count that is at least blocks.
func RoundUp(blocks uint64) uint64 {
	unit := uint64(1) << max(0, bits.Len64(blocks)-roundBits)
	return (blocks + unit - 1) &^ (unit - 1)
}

// RoundDown returns the greatest round block count that is at most blocks.
func RoundDown(blocks uint64) uint64 {
	shift := max(0, bits.Len64(blocks)-roundBits)
	return blocks >> shift << shift
}

// SearchBlocks returns the least round block count, up to limit, that is enough; or 0.
// The last call of enough that returns true is for that count.
func SearchBlocks(limit uint64, enough func(blocks uint64) bool) uint64 {
	// Round counts are numbered like floating-point values: exponent, then mantissa.
	const half = 1 << (roundBits - 1)
	count := func(index int) uint64 {
		shift := max(0, index/half-1)
		return uint64(index-shift*half) << shift
	}
	shift := max(0, bits.Len64(limit)-roundBits)
	last := shift*half + int(limit>>shift)
	if i := sort.Search(last, func(i int) bool { return enough(count(i + 1)) }); i < last {
		return count(i + 1)
	}
	return 0
}
