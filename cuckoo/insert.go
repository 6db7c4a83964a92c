package cuckoo

import (
	"fmt"
	"math/bits"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/prefetch"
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
	if f.width <= narrow && f.placeNarrow(first, second, fingerprint) || f.width > narrow && f.place(first, second, fingerprint) {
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

// place puts a fingerprint in the emptier of two buckets, unless both are full. That keeps the load even, and searches rare.
func (f *Filter) place(first, second, fingerprint uint64) bool {
	bucket, free := first, f.where(first, 0)
	if freeThere := f.where(second, 0); bits.OnesCount8(freeThere) > bits.OnesCount8(free) {
		bucket, free = second, freeThere
	}
	if free != 0 {
		f.set(firstOf(bucket, free), fingerprint)
	}
	return free != 0
}

// placeNarrow is place for buckets that fit a word. It writes to both, so that neither a branch
// nor an address waits for a cache miss, and the CPU can start on the next key.
func (f *Filter) placeNarrow(first, second, fingerprint uint64) bool {
	bitA, bitB := bucketSlots*first*f.width, bucketSlots*second*f.width
	a, b := f.data[bitA/8:bitA/8+8], f.data[bitB/8:bitB/8+8]
	freeA, freeB := f.empties(le.Uint64(a)>>(bitA%8)), f.empties(le.Uint64(b)>>(bitB%8))
	takeB := uint64((int64(bits.OnesCount64(freeA)) - int64(bits.OnesCount64(freeB))) >> 63)
	le.PutUint64(a, le.Uint64(a)|(freeA&-freeA&^takeB)*fingerprint<<(bitA%8))
	le.PutUint64(b, le.Uint64(b)|(freeB&-freeB&takeB)*fingerprint<<(bitB%8))
	return freeA|freeB != 0
}

// empties returns the lowest bit of each empty slot in the word.
func (l *layout) empties(word uint64) uint64 {
	rest := l.highs - l.lows
	return l.highs &^ (word&rest + rest | word) >> ((l.width - 1) & 63)
}

// freeSlot frees a slot in one of two full buckets. It searches breadth first, after Li, Andersen, Kaminsky
// and Freedman, and moves nothing until it has a whole path. So a failure loses no key.
//
// The tree's roots are the two buckets. Node 2 + 4n + s is where the fingerprint in slot s of node n could go.
// The path found is a shortest one, and so has no bucket twice.
func (f *Filter) freeSlot(first, second uint64) (slot uint64, ok bool) {
	f.tree = append(f.tree[:0], uint32(first), uint32(second))
	for parent := 0; len(f.tree) < maxSearch; parent += 2 {
		// The children of two nodes are fetched together.
		var offsets [2 * bucketSlots]uint64
		tested := len(f.tree)
		for i := range offsets {
			from := uint64(f.tree[parent+i/bucketSlots])
			to := f.other(from, f.get(bucketSlots*from+uint64(i%bucketSlots)))
			f.tree, offsets[i] = append(f.tree, uint32(to)), to*f.width/2
		}
		prefetch.At(f.data, offsets[:])
		for node := tested; node < len(f.tree); node++ {
			to := uint64(f.tree[node])
			if f.matches(f.word(bucketSlots*to), 0) != 0 || f.width > narrow && f.matches(f.word(bucketSlots*to+2), 0) != 0 {
				return f.moveAlong(node, firstOf(to, f.where(to, 0))), true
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
