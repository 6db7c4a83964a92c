package keyhash

import (
	"encoding/binary"
	"unsafe"
)

// Column is keys that lie one after another in a buffer. Its maker has checked the offsets.
type Column struct {
	Data []byte
	// Key i lies between offsets i and i+1. If both are nil, every key has Width bytes.
	Narrow []int32
	Wide   []int64
	Width  int
	Len    int
}

func (h *Hasher) fillColumn(buf []uint64, c *Column, from int) {
	switch {
	case len(buf) == 0:
	case c.Narrow != nil:
		fillOffsets(h, buf, c.Data, c.Narrow[from:])
	case c.Wide != nil:
		fillOffsets(h, buf, c.Data, c.Wide[from:])
	default:
		h.fillFixed(buf, c.Data[from*c.Width:], c.Width)
	}
}

func fillOffsets[O int32 | int64](h *Hasher, buf []uint64, data []byte, offsets []O) {
	done := 0
	if h.Plain() {
		done = fillShortAt(buf, AsString(data), offsets, h.Seed)
	}
	var keys [32]string
	for buf, offsets = buf[done:], offsets[done:]; len(buf) > 0; {
		n := min(len(buf), len(keys))
		for i, end := range offsets[1 : n+1] {
			keys[i%len(keys)] = AsString(data)[offsets[i]:end]
		}
		fillText(h, buf[:n], keys[:])
		buf, offsets = buf[n:], offsets[n:]
	}
}

// fillShortAt is fillShort for a column.
func fillShortAt[O int32 | int64](buf []uint64, data string, offsets []O, seed uint64) int {
	start, base := uint64(offsets[0]), unsafe.Pointer(unsafe.StringData(data))
	ends := offsets[1:][:len(buf)]
	if start > uint64(len(data)) {
		return 0
	}
	for i := range buf {
		end := uint64(ends[i])
		// The offsets are the caller's, and could have changed since they were checked.
		if end-start-9 >= 8 || end > uint64(len(data)) {
			return i
		}
		buf[i], start = Short(wordAt(base, int(start)), wordAt(base, int(end-8)), int(end-start), seed), end
	}
	return len(buf)
}

func (h *Hasher) fillFixed(buf []uint64, data []byte, width int) {
	data = data[:len(buf)*width]
	switch seed := h.Seed; {
	case h.Plain() && width == 8:
		for i, mask := 0, integerMask(seed); i < len(buf); i++ {
			buf[i] = integer(binary.LittleEndian.Uint64(data[8*i:8*i+8]), mask)
		}
	case h.Plain() && width > 8 && width <= 16:
		base := unsafe.Pointer(unsafe.SliceData(data))
		for i, at := 0, 0; i < len(buf); i, at = i+1, at+width {
			buf[i] = Short(wordAt(base, at), wordAt(base, at+width-8), width, seed)
		}
	default:
		var keys [32]string
		for len(buf) > 0 {
			n := min(len(buf), len(keys))
			for i := range keys[:n] {
				keys[i], data = AsString(data[:width]), data[width:]
			}
			fillText(h, buf[:n], keys[:])
			buf = buf[n:]
		}
	}
}
