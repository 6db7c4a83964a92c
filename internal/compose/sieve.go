package compose

import (
	"slices"

	"github.com/blocked/blocked/internal/answers"
	"github.com/blocked/blocked/internal/keyhash"
)

// SieveLen is the most keys that a Sieve takes at a time.
const SieveLen = 1024

// Sieve takes a batch through several parts. A key is hashed once, and goes no further than the part that has it.
type Sieve struct {
	hashes  [SieveLen]uint64
	indexes [SieveLen]uint16
	answers [SieveLen]bool
	kept    [SieveLen]uint32
	left    int
}

var identity = func() (indexes [SieveLen]uint16) {
	for i := range indexes {
		indexes[i] = uint16(i)
	}
	return indexes
}()

// Load starts on the keys from index at. It returns how many it took.
func (s *Sieve) Load(h *keyhash.Hasher, keys *keyhash.Keys, at int) int {
	s.left = len(h.Fill(s.hashes[:], keys, at))
	copy(s.indexes[:s.left], identity[:])
	return s.left
}

// Drop drops the keys that any of the parts may contain.
func (s *Sieve) Drop(parts []Part) {
	for _, p := range parts {
		if p.Plain != nil {
			s.keepAbsent(p.Plain.ContainsHashBatch(s.hashes[:s.left], s.answers[:]))
		} else {
			s.keepAbsent(p.Shared.ContainsHashBatch(s.hashes[:s.left], s.answers[:]))
		}
	}
}

// AddTo adds the keys to a part, and drops those that it had.
func (s *Sieve) AddTo(p Part) {
	if p.Plain != nil {
		s.keepAbsent(p.Plain.TestAndAddHashBatch(s.hashes[:s.left], s.answers[:]))
	} else {
		s.keepAbsent(p.Shared.TestAndAddHashBatch(s.hashes[:s.left], s.answers[:]))
	}
}

func (s *Sieve) keepAbsent(present int) {
	if present == 0 {
		return
	}
	kept := answers.Select(s.kept[:], s.answers[:s.left], false)
	for i, from := range kept {
		s.hashes[i%SieveLen], s.indexes[i%SieveLen] = s.hashes[from%SieveLen], s.indexes[from%SieveLen]
	}
	s.left = len(kept)
}

// Left returns the hashes that were not dropped, in order, and the index of each among those loaded.
func (s *Sieve) Left() (hashes []uint64, indexes []uint16) {
	return s.hashes[:s.left], s.indexes[:s.left]
}

var allTrue = [SieveLen]bool(slices.Repeat([]bool{true}, SieveLen))

// Report sets found[at+i] to whether key i of the n that were loaded has been dropped. found may be nil.
func (s *Sieve) Report(found []bool, at, n int) {
	if found == nil {
		return
	}
	found = found[at : at+n]
	copy(found, allTrue[:])
	for _, i := range s.indexes[:s.left] {
		found[i] = false
	}
}

// ContainsKeys sets found[i] to whether any of the parts may contain key i, and returns how many are true.
func ContainsKeys(parts []Part, h *keyhash.Hasher, keys *keyhash.Keys, found []bool) (count int) {
	var s Sieve
	for found, at := keys.Answers(found), 0; at < len(found); {
		n := s.Load(h, keys, at)
		s.Drop(parts)
		s.Report(found, at, n)
		count, at = count+n-s.left, at+n
	}
	return count
}
