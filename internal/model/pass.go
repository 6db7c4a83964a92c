// Package model computes the false-positive rate of a blocked filter. docs/sizing.md derives it.
//
// A filter's size must be the same on every machine, or shards would not merge.
// So the code uses only integers and the operations that IEEE 754 fixes exactly
// (+ − × ÷ √), and wraps in float64() each product that is then added, which
// stops the compiler from fusing the two on some targets.
package model

import (
	"math/bits"
	"sync"
)

const (
	// MaxK is the most bits that a key sets in one block.
	MaxK = 16

	lanes = 8
)

// passTables is indexed by the base-2 logarithm of a lane's width, and by k.
var passTables [7][MaxK + 1]struct {
	once sync.Once
	pass []float64
}

// passTable returns, for each number of keys in a block, the chance that an absent
// key passes that block. Past the table's end the chance is near 1, and is taken as 1.
func passTable(k, laneLog int) []float64 {
	t := &passTables[laneLog][k]
	t.once.Do(func() { t.pass = computePass(k, laneLog) })
	return t.pass
}

// computePass sums, by inclusion and exclusion over the subsets S of a probe's bits,
//
//	(−1)^|S| × (the chance that one key sets no bit of S)^load.
//
// The terms nearly cancel, so the sum is taken in 64-bit fixed point, which
// wraps round harmlessly and keeps the error below 1e-12.
func computePass(k, laneLog int) []float64 {
	sums, weightBits := make([]uint64, (128+8192/(k*k))<<laneLog/64), lanes*laneLog
	for miss, weight := range subsets(k, 1<<laneLog) {
		sign, size := uint64(weight>>63|1), uint64(max(weight, -weight))
		power := miss
		for load := 1; load < len(sums) && power != 0; load++ {
			high, low := bits.Mul64(size, power)
			sums[load] += sign * (high<<(64-weightBits) | low>>weightBits)
			power, _ = bits.Mul64(power, miss)
		}
	}
	pass := make([]float64, len(sums))
	for load, sum := range sums {
		// Rounding can take a chance of nearly 0 below 0, where it wraps round.
		if load < 8 && int64(sum) < 0 {
			sum = 0
		}
		pass[load] = float64(sum>>11) / (1 << 53)
	}
	return pass
}

// subsets groups the non-empty subsets of a probe's bits by the chance, in 0.64 fixed point,
// that one key misses them all. The values are signed weights, times
// width^lanes. The empty subset adds 1, which is 0 in this fixed point.
func subsets(k int, width int64) map[uint64]int64 {
	// laneSubsets[b][n] is width × (−1)^n × the mean number of subsets of size n, among
	// b bits drawn in one lane. Two such bits are the same bit one time in width.
	laneSubsets := [3][]int64{{width}, {width, -width}, {width, 1 - 2*width, width - 1}}
	groups := map[uint64]int64{}
	var taken [lanes]int
	var walk func(lane int, weight int64)
	walk = func(lane int, weight int64) {
		if lane == lanes {
			if taken != [lanes]int{} {
				groups[missChance(k, uint64(width), &taken)] += weight
			}
			return
		}
		for n, ways := range laneSubsets[bitsInLane(k, lane)] {
			taken[lane] = n
			walk(lane+1, weight*ways)
		}
	}
	walk(0, 1)
	return groups
}

// bitsInLane is how many of a key's k bits lie in the lane that is offset lanes after its first.
func bitsInLane(k, offset int) int { return (k - offset + lanes - 1) / lanes }

// missChance averages, over the key's first lane, the chance that it misses taken[lane] given bits in each lane.
func missChance(k int, width uint64, taken *[lanes]int) (miss uint64) {
	for first := range lanes {
		chance := uint64(1 << 64 / lanes)
		for offset := range lanes {
			for range bitsInLane(k, offset) {
				chance -= chance / width * uint64(taken[(first+offset)%lanes])
			}
		}
		miss += chance
	}
	return miss
}
