package quotient

import (
	"encoding/binary"
	"math"
	"math/bits"
)

var le = binary.LittleEndian

// A block has 64 slots. These are the offsets of its fields.
const (
	atSpill      = 0  // how many slots from the block's first on are taken by the runs of earlier blocks
	atOccupied   = 2  // a bit for each slot that is the home of a run
	atRunEnds    = 10 // a bit for each slot that is the last of a run
	atRemainders = 18

	blockSlots = 64
	maxSpill   = math.MaxUint16
	// spareBlocks follow the last home, for the runs that spill past it. At the design load,
	// a spill of s slots has a chance of about e^(−s/16).
	spareBlocks = 8
)

// slotArray holds fingerprints below homes × 2^width.
type slotArray struct {
	data  []byte
	homes uint64 // a multiple of blockSlots
	width uint64 // of a remainder, in bits
}

func (t *slotArray) universe() uint64   { return t.homes << (t.width & 63) }
func (t *slotArray) slots() uint64      { return t.homes + min(t.homes, spareBlocks*blockSlots) }
func (t *slotArray) blockBytes() uint64 { return atRemainders + 8*t.width }
func (t *slotArray) mask() uint64       { return 1<<(t.width&63) - 1 }

// bytes has room for a whole word to be read at the last remainder.
func (t *slotArray) bytes() uint64 { return t.blockAt(t.slots()) + 7 }

func (t *slotArray) split(fingerprint uint64) (home, remainder uint64) {
	return fingerprint >> (t.width & 63), fingerprint & t.mask()
}

// blockAt returns the offset of a slot's block.
func (t *slotArray) blockAt(slot uint64) uint64 { return slot / blockSlots * t.blockBytes() }

func (t *slotArray) word(at uint64) []byte { return t.data[at : at+8 : at+8] }

func (t *slotArray) spill(slot uint64) uint64 {
	return uint64(le.Uint16(t.data[t.blockAt(slot)+atSpill:]))
}

func (t *slotArray) bit(field, slot uint64) bool {
	return t.data[t.blockAt(slot)+field+slot%blockSlots/8]>>(slot%8)&1 != 0
}

func (t *slotArray) setBit(field, slot uint64, on bool) {
	b := &t.data[t.blockAt(slot)+field+slot%blockSlots/8]
	*b &^= 1 << (slot % 8)
	if on {
		*b |= 1 << (slot % 8)
	}
}

func (t *slotArray) remainder(slot uint64) uint64 {
	bit := slot % blockSlots * t.width
	return le.Uint64(t.word(t.blockAt(slot)+atRemainders+bit/8)) >> (bit % 8) & t.mask()
}

func (t *slotArray) setRemainder(slot, remainder uint64) {
	bit := slot % blockSlots * t.width
	word := t.word(t.blockAt(slot) + atRemainders + bit/8)
	le.PutUint64(word, le.Uint64(word)&^(t.mask()<<(bit%8))|remainder<<(bit%8))
}

// end returns the slot after the last run whose home is at or before home, or some slot
// up to home if that run ends earlier. In a damaged slot array it still ends soon, and in range.
func (t *slotArray) end(home uint64) uint64 {
	head := t.data[t.blockAt(home):][:atRemainders]
	from := home&^(blockSlots-1) + uint64(le.Uint16(head[atSpill:]))
	runs := bits.OnesCount64(le.Uint64(head[atOccupied:]) << (63 - home%blockSlots))
	if runs == 0 {
		return min(from, t.slots())
	}
	for limit := min(t.slots(), home+blockSlots+maxSpill); from < limit; from = from | (blockSlots - 1) + 1 {
		ends := le.Uint64(t.word(t.blockAt(from)+atRunEnds)) >> (from % blockSlots)
		n := bits.OnesCount64(ends)
		if runs <= n {
			return from + nthBit(ends, uint64(runs-1)) + 1
		}
		runs -= n
	}
	return 0
}

// nthInByte[b][n] is the position of set bit number n in the byte b.
var nthInByte = func() (positions [256][8]uint8) {
	for b := range positions {
		for n, rest := 0, uint8(b); rest != 0; n, rest = n+1, rest&(rest-1) {
			positions[b][n] = uint8(bits.TrailingZeros8(rest))
		}
	}
	return positions
}()

// nthBit returns the position of set bit number n, counted from 0. It is Vigna's broadword select.
func nthBit(word, n uint64) uint64 {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	counts := word - word>>1&(0x55*ones)
	counts = counts&(0x33*ones) + counts>>2&(0x33*ones)
	sums := (counts + counts>>4) & (0x0f * ones) * ones // byte i counts the bits in bytes 0 to i
	skipped := 8 * uint64(bits.OnesCount64((n*ones|tops-sums)&tops)) & 63
	return skipped + uint64(nthInByte[uint8(word>>skipped)][(n-sums<<8>>skipped)%8])
}

// canSpill reports whether each block that starts after home, and at or before last, can take one more slot of spill.
func (t *slotArray) canSpill(home, last uint64) bool {
	for slot := home | (blockSlots - 1) + 1; slot <= last; slot += blockSlots {
		if t.spill(slot) == maxSpill {
			return false
		}
	}
	return true
}

// addToSpills changes the spill of those blocks by step.
func (t *slotArray) addToSpills(home, last uint64, step int16) {
	for slot := home | (blockSlots - 1) + 1; slot <= last; slot += blockSlots {
		le.PutUint16(t.data[t.blockAt(slot)+atSpill:], uint16(t.spill(slot))+uint16(step))
	}
}
