package tally

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/prefetch"
)

// set holds hashes, by linear probing. It doubles when it is over half full.
type set struct {
	slots   []uint64 // 0 is an empty slot
	used    int
	hasZero bool
}

// scatter is random, so that no choice of keys crowds a set. No result depends on it.
var scatter = rand.Uint64() | 1

// reset empties the set, and makes room for n hashes.
func (s *set) reset(n int) {
	size := 4 << bits.Len(uint(n))
	*s = set{slots: slices.Grow(s.slots[:0], size)[:size]}
	clear(s.slots)
}

func (s *set) len() int {
	if s.hasZero {
		return s.used + 1
	}
	return s.used
}

func (s *set) home(hash uint64) uint64 {
	i, _ := bits.Mul64((hash^hash>>32)*scatter, uint64(len(s.slots)))
	return i
}

// add reports whether the hash is new.
func (s *set) add(hash uint64) bool {
	if hash == 0 {
		isNew := !s.hasZero
		s.hasZero = true
		return isNew
	}
	if s.slots == nil || 2*s.used > len(s.slots) {
		s.grow()
	}
	size := uint64(len(s.slots))
	for i := s.home(hash); ; i = (i + 1) & (size - 1) {
		switch s.slots[i] {
		case 0:
			s.slots[i] = hash
			s.used++
			return true
		case hash:
			return false
		}
	}
}

func (s *set) grow() {
	old := s.slots
	s.slots, s.used = make([]uint64, max(2048, 2*len(old))), 0
	for _, hash := range old {
		if hash != 0 {
			s.add(hash)
		}
	}
}

// keepNew adds the hashes, and returns those that were new, in the same memory.
func (s *set) keepNew(hashes []uint64) []uint64 {
	kept := hashes[:0]
	var offsets [64]uint64
	for run := range slices.Chunk(hashes, len(offsets)) {
		// The set of a long list's bucket does not fit the cache.
		for i, hash := range run {
			offsets[i] = 8 * s.home(hash)
		}
		prefetch.At(mem.Bytes(s.slots), offsets[:len(run)])
		for _, hash := range run {
			if s.add(hash) {
				kept = append(kept, hash)
			}
		}
	}
	return kept
}
