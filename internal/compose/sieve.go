package compose

import "github.com/blocked/blocked/internal/keyhash"

// SieveLen is the most keys that a Sieve takes at a time.
const SieveLen = 1024

// Sieve takes a batch through several parts. A key is hashed once, and goes no further than the part that has it.
type Sieve struct {
	hashes  [SieveLen]uint64
	indexes [SieveLen]uint16
	answers [SieveLen]bool
	left    int
}

// Load starts on the keys from index at. It returns how many it took.
func (s *Sieve) Load(h *keyhash.Hasher, keys *keyhash.Keys, at int) int {
	s.left = len(h.Fill(s.hashes[:], keys, at))
	for i := range s.indexes[:s.left] {
		s.indexes[i] = uint16(i)
	}
	return s.left
}

// Drop drops the keys that any of the parts may contain.
func (s *Sieve) Drop(parts []Part) {
	for _, p := range parts {
		if p.Plain != nil {
			p.Plain.ContainsHashBatch(s.hashes[:s.left], s.answers[:])
		} else {
			p.Shared.ContainsHashBatch(s.hashes[:s.left], s.answers[:])
		}
		s.keepAbsent()
	}
}

// AddTo adds the keys to a plain part, and drops those that it had.
func (s *Sieve) AddTo(p Part) {
	p.Plain.TestAndAddHashBatch(s.hashes[:s.left], s.answers[:])
	s.keepAbsent()
}

// keepAbsent has no branch, since which keys stay is not predictable.
func (s *Sieve) keepAbsent() {
	kept := uint(0)
	for i, hash := range s.hashes[:s.left] {
		s.hashes[kept%SieveLen], s.indexes[kept%SieveLen] = hash, s.indexes[i]
		kept += uint(keyhash.OneIf(!s.answers[i]))
	}
	s.left = int(kept)
}

// Left returns the hashes that were not dropped, in order, and the index of each among those loaded.
func (s *Sieve) Left() (hashes []uint64, indexes []uint16) {
	return s.hashes[:s.left], s.indexes[:s.left]
}

// Report sets found[at+i] to whether key i of the n that were loaded has been dropped. found may be nil.
func (s *Sieve) Report(found []bool, at, n int) {
	if found == nil {
		return
	}
	found = found[at : at+n]
	for i := range found {
		found[i] = true
	}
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
