package model

import "math"

// The tests for keys that lie more unevenly than chance allows. docs/sizing.md derives them.
// No size rests on them, so they may use any function of package math.
//
// All come down to one bound. A sum of independent terms from 0 to 1 has tails no heavier than a Poisson variable of
// the same mean. So has a count of set bits, in units of the most that one key sets: it is a self-bounding function.

const (
	// surprise is minus the logarithm of the chance that one test fails on honest keys: 1e-10.
	surprise = 23

	// Unevenness within these factors is let pass, however sure it is. It does little to the rate, and
	// has honest causes: a scalable filter's stage gets only the keys that the earlier ones lack.
	countSlack, spreadSlack = 1.03, 1.25
)

// Most returns a value that none of so many counts exceeds by chance, if they have that mean and a key adds at most unit.
func Most(mean, unit float64, counts uint64) float64 {
	if mean == 0 || unit == 0 {
		return mean
	}
	reach := unit * (surprise + math.Log(float64(counts)))
	// This is Bernstein's bound. Newton's method lowers it towards Chernoff's, and never past it.
	most := mean + reach/3 + math.Sqrt(reach*reach/9+2*reach*mean)
	for range 2 {
		most = (most - mean + reach) / math.Log1p((most-mean)/mean)
	}
	return most
}

// Uneven reports whether counts that should be equal differ by more than chance allows. A key adds at most unit to each.
func Uneven(counts []uint64, unit int) bool {
	var mean float64
	for _, count := range counts {
		mean += float64(count) / float64(len(counts))
	}
	margin := Most(mean*countSlack, float64(unit), 2*uint64(len(counts))) - mean
	for _, count := range counts {
		if math.Abs(float64(count)-mean) > margin {
			return true
		}
	}
	return false
}

// Fills counts the blocks of a sample by how many of their cells are set.
type Fills [lanes<<6 + 1]uint32

// Survey is what a reading of a whole filter finds.
type Survey struct {
	// Lanes has the set bits or counters in each lane.
	Lanes [lanes]uint64
	// Pass is the share of random probes that a block lets through.
	Pass  float64
	Fills Fills
}

// Set returns the number of bits or counters that are set.
func (v *Survey) Set() (set uint64) {
	for _, n := range v.Lanes {
		set += n
	}
	return set
}

// Skewed reports whether the lanes, or the blocks, of a filter that holds about that many keys are uneven.
func (s Shape) Skewed(v *Survey, keys uint64) bool {
	width, k, blocks := float64(int(1)<<s.laneLog()), float64(s.K), float64(s.Blocks)
	layers, mean := bitsInLane(s.K, 0), float64(v.Set())/blocks
	if Uneven(v.Lanes[:], layers*s.BlocksPerKey) || v.Fills.uneven(lanes*width, mean, k, float64(layers)/width) {
		return true
	}
	// A few crowded blocks can lie outside the sample, but they show in the share that passes.
	// By the inequality of means, no honest block lets more than worst through.
	worst := min(1, math.Pow(Most(mean*countSlack, k, s.Blocks)*float64(layers)/(width*k), k))
	exceeds := func(expected float64) bool { return v.Pass*blocks > Most(expected*blocks*spreadSlack, worst, 1) }
	// Perfectly even blocks would let fewer through than honest ones, and need no model.
	if !exceeds(math.Pow(mean/(lanes*width), k)) {
		return false
	}
	expected, _ := s.blockPass(keys + 1)
	return exceeds(expected)
}

// Uneven reports whether blocks of that many cells, of which a key sets one, differ by more than chance allows.
func (f *Fills) Uneven(cells int) bool {
	var blocks, set float64
	for fill, n := range f[:cells+1] {
		blocks, set = blocks+float64(n), set+float64(n)*float64(fill)
	}
	return f.uneven(float64(cells), set/max(1, blocks), 1, 1)
}

// uneven tests the fullest block, and the variance. A key sets k cells, and given one, any other with a chance of at most paired.
func (f *Fills) uneven(cells, mean, k, paired float64) bool {
	unset := 1 - mean/cells
	if mean == 0 || unset == 0 {
		return false
	}
	variance := mean*unset + cells*unset*unset*(k-1)*math.Expm1(-math.Log(unset)*paired)/paired
	// Each square is cut off at three deviations, so that the bound holds at any load.
	limit := 9 * variance
	var (
		blocks           uint64
		squares, fullest float64
	)
	for fill, n := range f {
		if n > 0 {
			blocks, fullest = blocks+uint64(n), float64(fill)
			squares += float64(n) * min(limit, (fullest-mean)*(fullest-mean))
		}
	}
	return fullest > Most(mean*countSlack, k, blocks) || squares > Most(float64(blocks)*variance*spreadSlack, limit, 1)
}
