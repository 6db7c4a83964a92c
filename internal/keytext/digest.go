package keytext

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"
)

// The limits on a digest, in bytes.
const (
	MinDigest = 8
	MaxDigest = 64
)

// AppendDigest decodes a line that is a digest, with or without a count.
func AppendDigest(dst, line []byte) (_ []byte, ok bool) {
	if colon := bytes.IndexByte(line, ':'); colon >= 0 {
		count := line[colon+1:]
		if len(count) == 0 || slices.ContainsFunc(count, func(c byte) bool { return c-'0' > 9 }) {
			return dst, false
		}
		line = line[:colon]
	}
	if len(line) < 2*MinDigest || len(line) > 2*MaxDigest {
		return dst, false
	}
	start := len(dst)
	dst = slices.Grow(dst, len(line)/2)[:start+len(line)/2]
	return dst, len(line)%2 == 0 && DecodeHex(dst[start:], line)
}

// hexPairs maps two hex digits, as a little-endian word, to their byte plus isHex; anything else to 0.
var hexPairs [1 << 16]uint16

const isHex = 0x100

func init() {
	const digits = "0123456789abcdefABCDEF"
	for _, high := range []byte(digits) {
		for _, low := range []byte(digits) {
			value, _ := hex.DecodeString(string([]byte{high, low}))
			hexPairs[uint16(high)|uint16(low)<<8] = isHex | uint16(value[0])
		}
	}
}

// DecodeHex fills dst from the start of src, and reports whether that was all hex. It takes half the time of package hex.
func DecodeHex(dst, src []byte) bool {
	all, src := uint16(isHex), src[:2*len(dst)]
	for ; len(dst) >= 4 && len(src) >= 8; dst, src = dst[4:], src[8:] {
		w := binary.LittleEndian.Uint64(src)
		a, b, c, d := hexPairs[uint16(w)], hexPairs[uint16(w>>16)], hexPairs[uint16(w>>32)], hexPairs[w>>48]
		dst[0], dst[1], dst[2], dst[3] = byte(a), byte(b), byte(c), byte(d)
		all &= a & b & c & d
	}
	for i := range dst {
		pair := hexPairs[binary.LittleEndian.Uint16(src[2*i:])]
		dst[i], all = byte(pair), all&pair
	}
	return all != 0
}
