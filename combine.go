package blocked

import (
	"bytes"
	"fmt"
)

// Source is a filter that can be read: a *[Filter], a *[Concurrent] or a *[Mapped].
// Only this package's types implement it.
type Source interface {
	source() *core
}

func (f *Filter) source() *core {
	if f == nil {
		return nil
	}
	return &f.core
}

func (m *Mapped) source() *core {
	if m == nil {
		return nil
	}
	return &m.core
}

// verify comes before any copy of f's bits, since saving the copy would give damaged bits a valid checksum.
func (f *core) verify() error {
	f.live()
	if f.image == nil {
		return nil
	}
	return f.image.Verify()
}

// coreOf returns the core of a filter that is in use, or an error for nil.
func coreOf(s Source) (*core, error) {
	if s == nil || s.source() == nil {
		return nil, fmt.Errorf("%w: the filter is nil", ErrInvalid)
	}
	s.source().live()
	return s.source(), nil
}

// matching returns the core of other if it puts every key in the same bits
// as f. Otherwise the error names the difference.
func (f *core) matching(other Source) (*core, error) {
	g, err := coreOf(other)
	switch {
	case err != nil:
		return nil, err
	case f.live().blocksPerKey != g.blocksPerKey:
		return nil, fmt.Errorf("%w: %d and %d blocks per key", ErrIncompatible, f.blocksPerKey, g.blocksPerKey)
	case f.blocks != g.blocks:
		return nil, fmt.Errorf("%w: sizes of %d and %d blocks; make both with the same capacity and rate",
			ErrIncompatible, f.blocks, g.blocks)
	case f.k != g.k:
		return nil, fmt.Errorf("%w: k is %d and %d", ErrIncompatible, f.k, g.k)
	}
	return g, f.hasher.Mismatch(g.hasher.Spec)
}

// operand returns the core of other if it matches f, and is intact.
func (f *core) operand(other Source) (*core, error) {
	g, err := f.matching(other)
	if err != nil {
		return nil, err
	}
	return g, g.verify()
}

// Union adds every key of other to f. The two must have the same size, k, blocks
// per key and hashing; if not, the error names the difference and f is unchanged.
// The rate holds while their distinct keys together are within f's capacity.
func (f *Filter) Union(other Source) error {
	g, err := f.operand(other)
	if err == nil {
		g.eachRun(func(at int, run []byte) { orBlocks(f.data[at:][:len(run)], run) })
	}
	return err
}

// Intersect keeps the keys that are in both f and other, which must match as for [Filter.Union].
// The result may have more false positives than a filter built from those keys alone,
// but no more than either of the two.
func (f *Filter) Intersect(other Source) error {
	g, err := f.operand(other)
	if err != nil {
		return err
	}
	g.eachRun(func(at int, run []byte) {
		for i, into := 0, f.data[at:]; i < len(run); i += 8 {
			le.PutUint64(into[i:], le.Uint64(into[i:])&le.Uint64(run[i:]))
		}
	})
	return nil
}

// Equal reports whether other has the same bits and hashing, and so gives the same
// answer for every key. Capacity, target rate and metadata are not compared.
func (f *core) Equal(other Source) bool {
	g, err := f.matching(other)
	if err != nil {
		return false
	}
	defer f.image.Sweep()()
	defer g.image.Sweep()()
	equal := true
	var ours, theirs []byte
	for at := 0; equal && at < len(f.data); at += runBytes {
		equal = bytes.Equal(f.steady(at, &ours), g.steady(at, &theirs))
	}
	return equal
}

// Clone returns a writable copy in memory.
func (f *core) Clone() (*Filter, error) {
	if err := f.verify(); err != nil {
		return nil, err
	}
	clone, err := allocate(f.plan, f.hasher, f.metadata.Copy())
	if err == nil {
		f.eachRun(func(at int, run []byte) { copy(clone.data[at:], run) })
	}
	return clone, err
}

// Shrink returns a filter with the same keys in 1/divisor of the memory. The divisor
// must divide the block count; large filters have counts with many factors of 2.
//
// The result keeps the target rate, and its capacity is what it can hold at that
// rate. Shrinking suits a filter that got far fewer keys than planned: see
// [Stats] of the result for the rate it really has.
func (f *core) Shrink(divisor uint64) (*Filter, error) {
	f.live()
	if divisor == 0 || f.blocks%divisor != 0 {
		return nil, fmt.Errorf("%w: %d does not divide the filter's %d blocks; its smallest divisors are %v",
			ErrInvalid, divisor, f.blocks, smallDivisors(f.blocks))
	}
	if err := f.verify(); err != nil {
		return nil, err
	}
	plan := f.plan
	plan.Blocks /= divisor
	plan.Capacity = plan.shape().Capacity(plan.TargetRate, plan.Capacity)
	small, err := allocate(plan, f.hasher, f.metadata.Copy())
	if err != nil {
		return nil, err
	}
	// A key's block is its hash scaled to the count, so block i becomes block i/divisor.
	f.eachRun(func(at int, run []byte) {
		for i := uint64(at / blockBytes); len(run) > 0; i, run = i+1, run[blockBytes:] {
			orBlocks(small.data[i/divisor*blockBytes:][:blockBytes], run)
		}
	})
	return small, nil
}

// smallDivisors returns up to ten of the least divisors of n.
func smallDivisors(n uint64) []uint64 {
	var divisors []uint64
	for d := uint64(1); d <= min(n, 1<<16) && len(divisors) < 10; d++ {
		if n%d == 0 {
			divisors = append(divisors, d)
		}
	}
	return divisors
}

// orBlocks ORs the start of src into dst, which is whole blocks.
func orBlocks(dst, src []byte) {
	for i := 0; i < len(dst); i += blockBytes {
		d, s := (*block)(dst[i:i+blockBytes]), (*block)(src[i:i+blockBytes])
		or := func(at int) { le.PutUint64(d[at:], le.Uint64(d[at:])|le.Uint64(s[at:])) }
		// Unrolled, this keeps up with memory.
		or(0)
		or(8)
		or(16)
		or(24)
		or(32)
		or(40)
		or(48)
		or(56)
	}
}
