// Package classic is the classic Bloom filter, with the API of
// github.com/bits-and-blooms/bloom/v3 (v3.7.2) and the same bits for the same keys.
// It reads and writes that library's binary, gob and JSON forms, so old and new programs can share files.
// It adds batch probes. Package bloom has the same API on the faster blocked layout.
//
// Goroutines may probe a filter at once, but a method that changes it must not overlap with any other call.
package classic

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/bits-and-blooms/bitset"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
)

// BloomFilter is a filter of m bits, of which each key sets k.
// The zero BloomFilter is good only as the receiver of a method that loads one.
type BloomFilter struct {
	m, k       uint
	reciprocal uint64 // (2^64 − 1) / m
	set        *bitset.BitSet
}

// maxBits is the most bits in a filter. Package bitset counts words in an int, which overflows beyond it.
const maxBits = math.MaxInt - 63

func assemble(m, k uint, set *bitset.BitSet) *BloomFilter {
	return &BloomFilter{m, k, math.MaxUint64 / uint64(max(m, 1)), set}
}

// New returns an empty filter of m bits, of which each key sets k. An m or k of 0 counts as 1.
// It panics if the machine has no memory for it, or if m is above math.MaxInt − 63.
func New(m uint, k uint) *BloomFilter {
	mustAddress(uint64(m))
	data, err := mem.Alloc(bytesFor(uint64(m)))
	if err != nil {
		panic(fmt.Sprintf("blocked: a filter of %d bits: %v", m, err))
	}
	return assemble(max(m, 1), max(k, 1), bitset.FromWithLength(m, mem.Words(data)))
}

func checkAddress(bits uint64) error {
	if bits > maxBits {
		return fmt.Errorf("%w: %d bits, and this platform addresses at most %d", errs.ErrTooLarge, bits, maxBits)
	}
	return nil
}

func mustAddress(bits uint64) {
	if err := checkAddress(bits); err != nil {
		panic(fmt.Sprint("blocked: ", err))
	}
}

// bytesFor returns the size of the whole words that hold n bits.
func bytesFor(n uint64) uint64 { return 8 * (n/64 + min(n%64, 1)) }

// NewWithEstimates returns an empty filter for n keys at a false-positive rate of about fp:
// it is [New] of [EstimateParameters]. The real rate can be a little above fp.
func NewWithEstimates(n uint, fp float64) *BloomFilter { return New(EstimateParameters(n, fp)) }

// From returns the filter whose bits are data, without a copy.
func From(data []uint64, k uint) *BloomFilter { return FromWithM(data, 64*uint(len(data)), k) }

// FromWithM is [From] for a filter of m bits.
func FromWithM(data []uint64, m, k uint) *BloomFilter {
	mustAddress(max(uint64(m), 64*uint64(len(data))))
	return assemble(m, k, bitset.From(data))
}

// Cap returns m, the number of bits.
func (f *BloomFilter) Cap() uint { return f.m }

// K returns the number of bits that a key sets.
func (f *BloomFilter) K() uint { return f.k }

// BitSet returns the filter's own bits, not a copy.
func (f *BloomFilter) BitSet() *bitset.BitSet { return f.set }

// live panics if the filter has no bit in which to put a key.
func (f *BloomFilter) live() {
	if f.m == 0 {
		panic("blocked: the filter has no bits: it was never made or loaded, or was made from no data")
	}
}

// bit returns location mod m. Barrett's reduction is faster than a division.
func (f *BloomFilter) bit(location uint64) uint {
	quotient, _ := bits.Mul64(location, f.reciprocal)
	rest := location - quotient*uint64(f.m)
	// If rest is below m, the difference wraps round.
	return uint(min(rest, rest-uint64(f.m)))
}

// Add adds a key, and returns f.
func (f *BloomFilter) Add(data []byte) *BloomFilter {
	f.live()
	var d digest
	d.sum(data)
	for i := range f.k {
		f.set.Set(f.bit(d.location(i)))
	}
	return f
}

// AddString is [BloomFilter.Add] for a string.
func (f *BloomFilter) AddString(data string) *BloomFilter { return f.Add(keyhash.AsBytes(data)) }

// Test reports whether the key may have been added. False means that it was not.
func (f *BloomFilter) Test(data []byte) bool {
	if f.k > 0 {
		f.live()
	}
	var d digest
	d.sum(data)
	for i := range f.k {
		if !f.set.Test(f.bit(d.location(i))) {
			return false
		}
	}
	return true
}

// TestString is [BloomFilter.Test] for a string.
func (f *BloomFilter) TestString(data string) bool { return f.Test(keyhash.AsBytes(data)) }

// TestLocations is [BloomFilter.Test] for the result of [Locations].
func (f *BloomFilter) TestLocations(locs []uint64) bool {
	for _, location := range locs {
		f.live()
		if !f.set.Test(f.bit(location)) {
			return false
		}
	}
	return true
}

// TestAndAdd adds a key, and reports whether it was (probably) there before.
func (f *BloomFilter) TestAndAdd(data []byte) bool {
	f.live()
	var d digest
	d.sum(data)
	seen := true
	for i := range f.k {
		if bit := f.bit(d.location(i)); !f.set.Test(bit) {
			f.set.Set(bit)
			seen = false
		}
	}
	return seen
}

// TestAndAddString is [BloomFilter.TestAndAdd] for a string.
func (f *BloomFilter) TestAndAddString(data string) bool { return f.TestAndAdd(keyhash.AsBytes(data)) }

// TestOrAdd is [BloomFilter.TestAndAdd]. Neither writes to a filter that has the key.
func (f *BloomFilter) TestOrAdd(data []byte) bool { return f.TestAndAdd(data) }

// TestOrAddString is [BloomFilter.TestOrAdd] for a string.
func (f *BloomFilter) TestOrAddString(data string) bool { return f.TestAndAddString(data) }

// ClearAll removes every key, and returns f.
func (f *BloomFilter) ClearAll() *BloomFilter {
	if f.set != nil {
		mem.Clear(mem.Bytes(f.set.Words()))
	}
	return f
}

// Merge adds every key of g to f. Their m and k must be the same.
func (f *BloomFilter) Merge(g *BloomFilter) error {
	switch {
	case g == nil || f.set == nil || g.set == nil:
		return fmt.Errorf("%w: a filter is nil, or was never made or loaded", errs.ErrInvalid)
	case f.m != g.m || f.k != g.k:
		return fmt.Errorf("%w: m = %d, k = %d and m = %d, k = %d", errs.ErrIncompatible, f.m, f.k, g.m, g.k)
	}
	f.set.InPlaceUnion(g.set)
	return nil
}

// Copy returns a filter with the same keys, in its own memory.
func (f *BloomFilter) Copy() *BloomFilter {
	if f.set == nil {
		return new(BloomFilter)
	}
	c := New(f.m, f.k)
	c.k = f.k // New would turn 0 into 1, and the copy would miss keys
	c.set.InPlaceUnion(f.set)
	return c
}

// Equal reports whether g has the same m, k and bits.
func (f *BloomFilter) Equal(g *BloomFilter) bool {
	return g != nil && f.m == g.m && f.k == g.k && f.set.Equal(g.set)
}
