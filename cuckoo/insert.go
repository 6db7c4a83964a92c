package cuckoo

import (
	"fmt"
	"math/bits"

	"github.com/blocked/blocked"
)

// maxSearch is how many buckets an add looks at before it gives up.
const maxSearch = 1 << 15

var (
	errFull   = fmt.Errorf("%w: no slot can be freed for the key", blocked.ErrFull)
	errCopies = fmt.Errorf("%w: copies of this key fill both its buckets; a key can be added 8 times at most", blocked.ErrFull)
)

func (f *Filter) tryTestAndAdd(hash uint64) (bool, error) {
	seen := f.contains(hash)
	return seen, f.tryAdd(hash)
}

func (f *Filter) tryAdd(hash uint64) error {
	first, fingerprint := f.locate(hash)
	second := f.other(first, fingerprint)
	// Taking the emptier bucket keeps the load even, and searches rare.
	bucket, free := first, f.where(first, 0)
	if freeThere := f.where(second, 0); bits.OnesCount8(freeThere) > bits.OnesCount8(free) {
		bucket, free = second, freeThere
	}
	if free != 0 {
		f.set(firstOf(bucket, free), fingerprint)
		return nil
	}
	if slot, ok := f.freeSlot(first, second); ok {
		f.set(slot, fingerprint)
		return nil
	}
	if f.where(first, fingerprint)&f.where(second, fingerprint) == 1<<bucketSlots-1 {
		return errCopies
	}
	return errFull
}

// freeSlot frees a slot in one of two full buckets. It searches breadth first, after Li, Andersen, Kaminsky
// and Freedman, and moves nothing until it has a whole path. So a failure loses no key.
//
// The tree's roots are the two buckets. Node 2 + 4n + s is where the fingerprint in slot s of node n could go.
// The path found is a shortest one, and so has no bucket twice.
func (f *Filter) freeSlot(first, second uint64) (slot uint64, ok bool) {
	f.tree = append(f.tree[:0], uint32(first), uint32(second))
	for parent := 0; len(f.tree) < maxSearch; parent++ {
		from := uint64(f.tree[parent])
		for s := range uint64(bucketSlots) {
			to := f.other(from, f.get(bucketSlots*from+s))
			f.tree = append(f.tree, uint32(to))
			if f.matches(f.word(bucketSlots*to), 0) != 0 || f.width > narrow && f.matches(f.word(bucketSlots*to+2), 0) != 0 {
				return f.moveAlong(len(f.tree)-1, firstOf(to, f.where(to, 0))), true
			}
		}
	}
	return 0, false
}

// moveAlong moves each fingerprint on the path to a node one step, and returns the slot at the root that is left over.
func (f *Filter) moveAlong(node int, free uint64) uint64 {
	for node >= 2 {
		parent := (node - 2) / bucketSlots
		slot := bucketSlots*uint64(f.tree[parent]) + uint64(node-2)%bucketSlots
		f.set(free, f.get(slot))
		node, free = parent, slot
	}
	return free
}
