package quotient

import (
	"math/bits"

	"github.com/blocked/blocked/internal/answers"
	"github.com/blocked/blocked/internal/keyhash"
)

// A batch takes its keys through short passes that have no branch on a key. A loop over
// the slots of a run would be mispredicted, and each time the work on later keys would be lost.

const (
	stageLen = keyhash.Lookahead
	// wholeBits is how many bits a word still has when it is read from any bit of a byte.
	wholeBits = 57
	// fewKeys do not pay for a stage.
	fewKeys = 4
)

// stage has the keys whose home is occupied.
type stage struct {
	n    int
	keys [stageLen]candidate
}

type candidate struct {
	index, home, remainder uint64
	// The run of home is number rank, counted from 1, among those that end at or after the slot from.
	from, rank uint64
	// ends has the run-end bits of 64 slots from there on.
	ends uint64
	// The run has the slots from first to last, unless it ends too far off.
	first, last uint64
}

func (f *core) containsKeys(keys *keyhash.Keys, found []bool) int {
	var bufs [2][stageLen]uint64
	hasher := f.base.Live()
	found = keys.Answers(found)
	ready := hasher.View(bufs[0][:], keys, 0)
	f.prefetch(ready)
	if len(ready) <= fewKeys {
		for i, hash := range ready {
			found[i] = f.contains(hash)
		}
		return answers.Count(found)
	}
	clear(found)
	var s stage
	for at := 0; at < len(found); at += stageLen {
		ahead := hasher.View(bufs[1-at/stageLen%2][:], keys, at+len(ready))
		f.prefetch(ahead)
		s.keepOccupied(&f.slotArray, ready)
		s.loadEnds(&f.slotArray)
		s.findRuns()
		s.compare(&f.slotArray, found[at:])
		ready = ahead
	}
	return answers.Count(found)
}

func (s *stage) keepOccupied(t *slotArray, hashes []uint64) {
	n, universe := uint64(0), t.universe()
	for i, hash := range hashes {
		fingerprint, _ := bits.Mul64(hash, universe)
		home, remainder := t.split(fingerprint)
		at := t.blockAt(home)
		head := (*[atRemainders]byte)(t.data[at : at+atRemainders : at+atRemainders])
		occupied := le.Uint64(head[atOccupied:]) << (^home % blockSlots)
		k := &s.keys[n%stageLen]
		k.index, k.home, k.remainder = uint64(i), home, remainder
		k.from, k.rank = home&^(blockSlots-1)+uint64(le.Uint16(head[atSpill:])), uint64(bits.OnesCount64(occupied))
		n += occupied >> 63
	}
	s.n = int(n)
}

func (s *stage) loadEnds(t *slotArray) {
	size := t.blockBytes()
	for i := range s.keys[:s.n] {
		k := &s.keys[i]
		k.ends = 0
		if at := k.from/blockSlots*size + atRunEnds; at+size+8 <= uint64(len(t.data)) {
			k.ends = le.Uint64(t.word(at))>>(k.from%blockSlots) | le.Uint64(t.word(at+size))<<1<<(^k.from%blockSlots)
		}
	}
}

func (s *stage) findRuns() {
	for i := range s.keys[:s.n] {
		k := &s.keys[i]
		last := nthBit(k.ends, k.rank-1) % 64
		k.first, k.last = max(k.home, k.from+uint64(bits.Len64(k.ends&(1<<last-1)))), k.from+last
	}
}

// slotLows has, for each width, the lowest bit of each remainder in a word.
var slotLows = func() (lows [64]uint64) {
	for width := 1; width < len(lows); width++ {
		for bit := 0; bit+width <= wholeBits; bit += width {
			lows[width] |= 1 << bit
		}
	}
	return lows
}()

// compare looks at a whole run at once. It leaves to find the few that end far off, cross into another block, or overflow a word.
func (s *stage) compare(t *slotArray, found []bool) {
	width := t.width % 64
	lows := slotLows[width]
	highs := lows << ((width - 1) % 64)
	for i := range s.keys[:s.n] {
		k := &s.keys[i]
		length := (k.last + 1 - k.first) * width
		if k.rank > uint64(bits.OnesCount64(k.ends)) || length > wholeBits || k.first^k.last >= blockSlots {
			_, found[k.index] = t.find(k.home, k.remainder)
			continue
		}
		bit := k.first % blockSlots * width
		differences := le.Uint64(t.word(t.blockAt(k.first)+atRemainders+bit/8))>>(bit%8) ^ k.remainder*lows
		found[k.index] = (differences-lows)&^differences&highs&(1<<(length%64)-1) != 0
	}
}
