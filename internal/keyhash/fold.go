package keyhash

import (
	"encoding/binary"
	"slices"
	"sync"
)

// stackKeyLen covers every domain name and email address.
const stackKeyLen = 256

// longKeys holds buffers for longer keys, so that they too are folded without allocating.
var longKeys = sync.Pool{New: func() any { return new([]byte) }}

// folded hashes key with A to Z in lower case.
func (h *Hasher) folded(key string) uint64 {
	if len(key) <= stackKeyLen {
		var buf [stackKeyLen]byte
		return h.exact(AsString(appendLower(buf[:0], key)))
	}
	buf := longKeys.Get().(*[]byte)
	*buf = appendLower(slices.Grow((*buf)[:0], len(key)), key)
	hash := h.exact(AsString(*buf))
	longKeys.Put(buf)
	return hash
}

// upperBits has bit 7 set in each byte of w that is one of A to Z.
func upperBits(w uint64) uint64 {
	const each = 0x0101010101010101
	low7 := w & (0x7f * each)
	fromA := low7 + (0x80-'A')*each
	pastZ := low7 + (0x80-'Z'-1)*each
	return fromA &^ pastZ &^ w & (0x80 * each)
}

func hasUpper(key string) bool {
	b := AsBytes(key)
	var upper uint64
	if len(b) < 8 {
		for _, c := range b {
			upper |= upperBits(uint64(c))
		}
		return upper != 0
	}
	upper = upperBits(binary.LittleEndian.Uint64(b[len(b)-8:]))
	for ; len(b) > 8; b = b[8:] {
		upper |= upperBits(binary.LittleEndian.Uint64(b))
	}
	return upper != 0
}

func appendLower(dst []byte, key string) []byte {
	b := AsBytes(key)
	for ; len(b) >= 8; b = b[8:] {
		w := binary.LittleEndian.Uint64(b)
		dst = binary.LittleEndian.AppendUint64(dst, lower(w))
	}
	for _, c := range b {
		dst = append(dst, c|byte(upperBits(uint64(c))>>2))
	}
	return dst
}
