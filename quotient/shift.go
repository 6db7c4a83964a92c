package quotient

// shiftUp moves the slots from first to last−1 up by one. The caller must then fill first.
func (t *slotArray) shiftUp(first, last uint64) {
	for last > first {
		low := max(first, last&^(blockSlots-1))
		block, from, to := t.data[t.blockAt(low):], low%blockSlots, last%blockSlots+1
		moveBitsUp(block[atRunEnds:], from, to, 1)
		moveBitsUp(block[atRemainders:], from*t.width, to*t.width, t.width)
		if low == first {
			return
		}
		last = low - 1
		t.copySlot(low, last)
	}
}

// shiftDown moves the slots from first+1 to last down by one, and empties last.
func (t *slotArray) shiftDown(first, last uint64) {
	for first < last {
		high := min(last, first|(blockSlots-1))
		block, from, to := t.data[t.blockAt(first):], first%blockSlots, high%blockSlots+1
		moveBitsDown(block[atRunEnds:], from, to, 1)
		moveBitsDown(block[atRemainders:], from*t.width, to*t.width, t.width)
		first = high + 1
		if high < last {
			t.copySlot(high, first)
		}
	}
	t.setRemainder(last, 0)
	t.setBit(atRunEnds, last, false)
}

func (t *slotArray) copySlot(to, from uint64) {
	t.setRemainder(to, t.remainder(from))
	t.setBit(atRunEnds, to, t.bit(atRunEnds, from))
}

// moveBitsUp shifts the bits from to to−1 up, within that range. The lowest ones are left undefined.
func moveBitsUp(words []byte, from, to, by uint64) {
	var carry uint64
	for i := from / 64; 64*i < to; i++ {
		word := le.Uint64(words[8*i:])
		le.PutUint64(words[8*i:], blend(word, word<<(by&63)|carry, i, from, to))
		carry = word >> ((64 - by) & 63)
	}
}

// moveBitsDown is the reverse of moveBitsUp.
func moveBitsDown(words []byte, from, to, by uint64) {
	var carry uint64
	for i := (to + 63) / 64; i > from/64; {
		i--
		word := le.Uint64(words[8*i:])
		le.PutUint64(words[8*i:], blend(word, word>>(by&63)|carry, i, from, to))
		carry = word << ((64 - by) & 63)
	}
}

// blend returns word i with the bits of moved where they lie in the range, and those of old elsewhere.
func blend(old, moved, i, from, to uint64) uint64 {
	const all = ^uint64(0)
	mask := all << ((max(from, 64*i) - 64*i) & 63) & (all >> ((64*i + 64 - min(to, 64*i+64)) & 63))
	return old&^mask | moved&mask
}
