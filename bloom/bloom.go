// Package bloom has the API of github.com/bits-and-blooms/bloom/v3 (v3.7.2), on the faster blocked layout.
//
// Data that the old library saved still loads. Such a filter keeps the classic layout,
// and is saved in the old format again. New filters are saved in a form that the old library
// cannot read, so use package classic while old programs read your files.
//
// BitSet, From, FromWithM, Locations and TestLocations are left out, since they expose
// the positions of bits. A program that needs them must use package classic.
//
// Goroutines may probe a filter at once, but a method that changes it must not overlap with any other call.
package bloom

import (
	"fmt"
	"math"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/classic"
	"github.com/blocked/blocked/internal/keyhash"
)

// BloomFilter is a Bloom filter in the blocked layout or, if it came from old data, in the classic one.
// The zero BloomFilter is good only as the receiver of a method that loads one.
type BloomFilter struct {
	m, k uint
	fast *blocked.Filter     // nil in the classic layout
	old  classic.BloomFilter // zero in the blocked layout
}

func fromClassic(old *classic.BloomFilter) *BloomFilter {
	return &BloomFilter{m: old.Cap(), k: old.K(), old: *old}
}

// Cap returns the m that the filter was made with. The blocked layout takes somewhat more bits.
func (f *BloomFilter) Cap() uint { return f.m }

// K returns the k that the filter was made with.
func (f *BloomFilter) K() uint { return f.k }

// Add adds a key, and returns f.
func (f *BloomFilter) Add(data []byte) *BloomFilter { return f.AddString(keyhash.AsString(data)) }

// AddString is [BloomFilter.Add] for a string.
func (f *BloomFilter) AddString(data string) *BloomFilter {
	if f.fast != nil {
		f.fast.AddString(data)
	} else {
		f.old.AddString(data)
	}
	return f
}

// Test reports whether the key may have been added. False means that it was not.
func (f *BloomFilter) Test(data []byte) bool { return f.TestString(keyhash.AsString(data)) }

// TestString is [BloomFilter.Test] for a string.
func (f *BloomFilter) TestString(data string) bool {
	if f.fast != nil {
		return f.fast.ContainsString(data)
	}
	return f.old.TestString(data)
}

// TestAndAdd adds a key, and reports whether it was (probably) there before.
func (f *BloomFilter) TestAndAdd(data []byte) bool { return f.TestAndAddString(keyhash.AsString(data)) }

// TestAndAddString is [BloomFilter.TestAndAdd] for a string.
func (f *BloomFilter) TestAndAddString(data string) bool {
	if f.fast != nil {
		return f.fast.TestAndAddString(data)
	}
	return f.old.TestAndAddString(data)
}

// TestOrAdd is [BloomFilter.TestAndAdd]. Neither writes to a filter that has the key.
func (f *BloomFilter) TestOrAdd(data []byte) bool { return f.TestAndAdd(data) }

// TestOrAddString is [BloomFilter.TestOrAdd] for a string.
func (f *BloomFilter) TestOrAddString(data string) bool { return f.TestAndAddString(data) }

// ContainsBatch sets found[i] to Test(keys[i]), and returns how many are true.
// It overlaps the keys' cache misses. It panics if found is shorter than keys.
func (f *BloomFilter) ContainsBatch(keys [][]byte, found []bool) int {
	if f.fast != nil {
		return f.fast.ContainsBatch(keys, found)
	}
	return f.old.ContainsBatch(keys, found)
}

// ContainsStringBatch is [BloomFilter.ContainsBatch] for strings.
func (f *BloomFilter) ContainsStringBatch(keys []string, found []bool) int {
	if f.fast != nil {
		return f.fast.ContainsStringBatch(keys, found)
	}
	return f.old.ContainsStringBatch(keys, found)
}

// ClearAll removes every key, and returns f. The layout stays.
func (f *BloomFilter) ClearAll() *BloomFilter {
	if f.fast != nil {
		f.fast.Clear()
	} else {
		f.old.ClearAll()
	}
	return f
}

// ApproximatedSize estimates the number of distinct keys.
// It is math.MaxUint32 if there are more, or if every bit is set.
func (f *BloomFilter) ApproximatedSize() uint32 {
	if f.fast == nil {
		return f.old.ApproximatedSize()
	}
	if stats := f.fast.Stats(); !stats.Saturated && stats.Count < math.MaxUint32 {
		return uint32(stats.Count)
	}
	return math.MaxUint32
}

// Copy returns a filter with the same keys and layout, in its own memory.
// It panics if the machine has no memory for it.
func (f *BloomFilter) Copy() *BloomFilter {
	if f.fast == nil {
		return fromClassic(f.old.Copy())
	}
	return &BloomFilter{m: f.m, k: f.k, fast: orPanic(f.fast.Clone())}
}

func orPanic(f *blocked.Filter, err error) *blocked.Filter {
	if err != nil {
		panic(fmt.Sprint("blocked: ", err))
	}
	return f
}

// Equal reports whether g has the same m, k, layout and bits.
func (f *BloomFilter) Equal(g *BloomFilter) bool {
	switch {
	case g == nil || f.m != g.m || f.k != g.k || !f.sameLayout(g):
		return false
	case f.fast != nil:
		return f.fast.Equal(g.fast)
	}
	return f.old.Equal(&g.old)
}

// Merge adds every key of g to f. Their m and k must be the same. If their layouts
// differ, an empty f takes on that of g, and with it g's rate; if both hold keys, that is an error, and f is unchanged.
func (f *BloomFilter) Merge(g *BloomFilter) error {
	switch {
	case g == nil:
		return fmt.Errorf("%w: the filter is nil", blocked.ErrInvalid)
	case f.m != g.m || f.k != g.k:
		return fmt.Errorf("%w: m = %d, k = %d and m = %d, k = %d", blocked.ErrIncompatible, f.m, f.k, g.m, g.k)
	case f.sameLayout(g) && f.fast != nil:
		return f.fast.Union(g.fast)
	case f.sameLayout(g):
		return f.old.Merge(&g.old)
	case f.empty() && (g.fast == nil || !g.empty()): // two empty filters keep the layout that old programs read
		*f = *g.Copy()
	case !g.empty():
		return fmt.Errorf("%w: both hold keys, in different layouts; merge the stored filter into an empty one, and add keys afterwards",
			blocked.ErrIncompatible)
	}
	return nil
}

func (f *BloomFilter) sameLayout(g *BloomFilter) bool {
	if f.fast == nil || g.fast == nil {
		return f.fast == g.fast
	}
	ours, theirs := f.fast.Plan(), g.fast.Plan()
	return ours.Blocks == theirs.Blocks && ours.K == theirs.K && ours.BlocksPerKey == theirs.BlocksPerKey
}

func (f *BloomFilter) empty() bool {
	if f.fast != nil {
		return f.fast.Stats().Fill == 0
	}
	return f.m == 0 || f.old.BitSet().None()
}
