// Package quotient is the quotient filter of Bender and others, in the rank-and-select form of Pandey, Bender, Johnson
// and Patro. Keys can be removed, and a filter can be doubled, or merged with another, without its keys.
//
// Each add takes a slot, also of a key that is there, and a key that is added twice is there until it is removed twice.
// The capacity counts every copy. An add past it is an error, and changes nothing. Copies of one key lie side by side,
// so hundreds of them slow their neighbours, and can be refused before the capacity is reached.
//
// Remove only keys that were added. Removing a false positive takes away another key's fingerprint.
package quotient

// A fingerprint is a quotient, which names its home slot, and a remainder, which is stored. The remainders
// of one quotient form a sorted run. Runs lie in the order of their quotients, each as near its home as it can.

import (
	"fmt"
	"math/bits"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/paging"
	"github.com/blocked/blocked/internal/prefetch"
)

// Filter is a quotient filter in memory. Any number of goroutines may probe it at once,
// but a method that changes it must not overlap with any other call.
// The zero Filter is good only as the receiver of [Filter.ReadFrom] or [Filter.UnmarshalBinary].
type Filter struct {
	core
}

type core struct {
	base container.Base
	slotArray
	count uint64
	image *container.Image // set if the payload lies in a saved filter
	pager *paging.Pager
}

var (
	errFull    = fmt.Errorf("%w: it holds as many keys as its capacity; Double makes room", blocked.ErrFull)
	errCrowded = fmt.Errorf("%w: too many keys, or copies of one, lie in one place", blocked.ErrFull)
)

func (f *core) fingerprint(hash uint64) uint64 {
	fingerprint, _ := bits.Mul64(hash, f.universe())
	return fingerprint
}

const maxPlaces = 2

// appendPlaces gives the home's block and the start of the next, which seldom lie in two pages.
func (f *core) appendPlaces(offsets []uint64, hash uint64) []uint64 {
	home, _ := bits.Mul64(hash, f.homes)
	at := f.blockAt(home)
	return append(offsets, at, at+f.blockBytes())
}

func (f *core) prefetch(hashes []uint64) {
	if len(f.data) <= prefetch.Cached {
		return
	}
	var offsets [3 * keyhash.Lookahead]uint64
	for i, hash := range hashes {
		home, _ := bits.Mul64(hash, f.homes)
		// In a full filter, the run is often some slots on, or in the next block.
		at := f.blockAt(home)
		offsets[3*i], offsets[3*i+1], offsets[3*i+2] = at, at+atRemainders+home%blockSlots*f.width/8, at+f.blockBytes()
	}
	prefetch.At(f.data, offsets[:3*len(hashes)])
}

func (f *core) contains(hash uint64) bool {
	_, found := f.find(f.split(f.fingerprint(hash)))
	return found
}

// find returns the last slot that holds a fingerprint.
func (t *slotArray) find(home, remainder uint64) (slot uint64, found bool) {
	if !t.bit(atOccupied, home) {
		return 0, false
	}
	for slot = t.end(home); slot > home; {
		slot--
		if there := t.remainder(slot); there <= remainder {
			return slot, there == remainder
		}
		if t.startsRun(slot, home) {
			break
		}
	}
	return 0, false
}

// startsRun reports whether a slot in the run of home is its first.
func (t *slotArray) startsRun(slot, home uint64) bool {
	return slot == home || t.bit(atRunEnds, slot-1)
}

func (f *Filter) tryTestAndAdd(hash uint64) (bool, error) {
	seen := f.contains(hash)
	return seen, f.tryAdd(hash)
}

func (f *Filter) tryAdd(hash uint64) error {
	if f.count >= f.base.Capacity {
		return errFull
	}
	if !f.insert(f.split(f.fingerprint(hash))) {
		return errCrowded
	}
	f.count++
	return nil
}

// insert changes nothing, and returns false, if the runs would spill too far.
func (t *slotArray) insert(home, remainder uint64) bool {
	end := max(t.end(home), home)
	free, ok := t.firstFree(end)
	if !ok || !t.canSpill(home, free) {
		return false
	}
	slot, hasRun := end, t.bit(atOccupied, home)
	for more := hasRun; more && t.remainder(slot-1) > remainder; more = !t.startsRun(slot, home) {
		slot--
	}
	t.shiftUp(slot, free)
	t.setRemainder(slot, remainder)
	t.setBit(atRunEnds, slot, slot == end)
	if hasRun && slot == end {
		t.setBit(atRunEnds, slot-1, false)
	}
	t.setBit(atOccupied, home, true)
	t.addToSpills(home, free, 1)
	return true
}

// firstFree returns the first empty slot at or after slot.
func (t *slotArray) firstFree(slot uint64) (free uint64, ok bool) {
	for slot < t.slots() {
		end := t.end(slot)
		if end <= slot {
			return slot, true
		}
		slot = end
	}
	return 0, false
}

func (f *Filter) remove(hash uint64) bool {
	home, remainder := f.split(f.fingerprint(hash))
	slot, found := f.find(home, remainder)
	if !found {
		return false
	}
	// The runs that follow move back, up to the first that is at home.
	stop := slot + 1
	for end := f.end(slot); end > stop; end = f.end(stop - 1) {
		stop = end
	}
	if f.bit(atRunEnds, slot) {
		if f.startsRun(slot, home) {
			f.setBit(atOccupied, home, false)
		} else {
			f.setBit(atRunEnds, slot-1, true)
		}
	}
	f.shiftDown(slot, stop-1)
	f.addToSpills(home, stop-1, -1)
	f.count--
	return true
}

// Clear removes every key.
func (f *Filter) Clear() {
	mem.Clear(f.data)
	f.count = 0
}
