package model

import (
	"math/bits"
	"sort"
)

// MaxBlocks is the most blocks in a filter. A key's block then depends on the
// high half of its hash, which leaves the low half to choose the bits.
const MaxBlocks = 1 << 32

// Best returns s with the k that gives the lowest rate, and that rate.
func (s Shape) Best(keys uint64) (Shape, float64) {
	keys = max(keys, 1)
	load := float64(keys) * float64(s.BlocksPerKey<<(6-s.laneLog())) / float64(s.Blocks)
	// The rate has one minimum in k. This guess is a step or two from it.
	s.K = max(1, int(min(MaxK, 400/(load+11)+0.5)))
	rate := s.Rate(keys)
	for _, step := range [...]int{-1, 1} {
		start, next := s.K, s
		for next.K += step; next.K >= 1 && next.K <= MaxK; next.K += step {
			nextRate := next.Rate(keys)
			if nextRate >= rate {
				break
			}
			s, rate = next, nextRate
		}
		if s.K != start {
			break
		}
	}
	return s, rate
}

// Sparsest returns the most blocks worth giving to that many keys: one for each key placed.
func Sparsest(keys uint64, blocksPerKey int) uint64 {
	return min(RoundUp(max(1, min(keys, MaxBlocks)*uint64(blocksPerKey))), MaxBlocks)
}

// Smallest returns s with the fewest blocks that hold the keys at the rate, if any count up to Sparsest does.
func (s Shape) Smallest(keys uint64, rate float64) (Shape, bool) {
	if keys == 0 {
		s.Blocks = 1
		s, _ = s.Best(0)
		return s, true
	}
	var found Shape
	blocks := SearchBlocks(Sparsest(keys, s.BlocksPerKey), func(blocks uint64) bool {
		s.Blocks = blocks
		shape, got := s.Best(keys)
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
