// Package tally counts and stores a stream of hashes that may not fit in memory.
package tally

import (
	"math"
	"math/bits"
)

const (
	// ExactLimit is the most distinct hashes that are counted exactly.
	ExactLimit = 1 << 20

	sketchBits = 18
	// margin is five standard errors of the sketch, each 1.04/√registers.
	margin = 1.0102
)

// Counter counts distinct hashes in bounded memory: exactly up to ExactLimit, and
// past it with a HyperLogLog sketch (Flajolet, Fusy, Gandouet and Meunier).
// The count does not depend on the order of the hashes.
type Counter struct {
	total  uint64
	exact  set
	sketch *[1 << sketchBits]uint8 // takes over from exact
}

// Add counts the hashes.
func (c *Counter) Add(hashes []uint64) {
	c.total += uint64(len(hashes))
	for ; len(hashes) > 0 && c.sketch == nil; hashes = hashes[1:] {
		c.addExactly(hashes[0])
	}
	for _, hash := range hashes {
		c.addToSketch(hash)
	}
}

func (c *Counter) addExactly(hash uint64) {
	if !c.exact.add(hash) || c.exact.len() <= ExactLimit {
		return
	}
	c.sketch = new([1 << sketchBits]uint8)
	for _, h := range c.exact.slots {
		if h != 0 || c.exact.hasZero {
			c.addToSketch(h)
		}
	}
	c.exact = set{}
}

func (c *Counter) addToSketch(hash uint64) {
	register := &c.sketch[hash>>(64-sketchBits)]
	*register = max(*register, uint8(bits.LeadingZeros64(hash<<sketchBits|1<<(sketchBits-1))+1))
}

// Total returns how many hashes were added, repeats included.
func (c *Counter) Total() uint64 { return c.total }

// Exact reports whether Distinct is exact.
func (c *Counter) Exact() bool { return c.sketch == nil }

// Distinct returns the number of distinct hashes, or an estimate of it.
func (c *Counter) Distinct() uint64 {
	if c.Exact() {
		return uint64(c.exact.len())
	}
	// With four hashes or more to a register, the estimate needs no correction for small counts.
	const registers = 1 << sketchBits
	var sum float64
	for _, rank := range c.sketch {
		sum += math.Ldexp(1, -int(rank))
	}
	return min(c.total, uint64(0.72135*registers*registers/sum))
}

// AtMost returns a number that the distinct hashes do not exceed, but for a chance below 1e-6.
func (c *Counter) AtMost() uint64 {
	if c.Exact() {
		return c.Distinct()
	}
	return min(c.total, uint64(margin*float64(c.Distinct())))
}
