package keyhash

// XXH3-64 for keys of 8 to 32 bytes, from Yann Collet's specification.
// For integers and UUIDs a call costs as much as the hash, and these are inlined.

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

const prime1 = 0x9e3779b185ebca87

// Words of XXH3's default secret, and XORs of them.
const (
	secret0 = 0xbe4ba423396cfeb8
	secret1 = 0x1cad21f72c81017c
	secret2 = 0xdb979083e96dd4de
	secret3 = 0x1f67b3b7a4a44072

	flip8     = secret1 ^ secret2
	flipFirst = secret3 ^ 0x78e5c0cc4ee679cb
	flipLast  = 0x2172ffcc7dd05a82 ^ 0x8e2443f7744608b8
)

// IsShort reports whether key has 9 to 16 bytes.
func IsShort(key string) bool { return uint(len(key)-9) < 8 }

// Ends returns the first and the last 8 bytes of a short key.
func Ends(key string) (first, last uint64) {
	p := unsafe.Pointer(unsafe.StringData(key))
	return binary.LittleEndian.Uint64((*[8]byte)(p)[:]), binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, len(key)-8))[:])
}

// inner returns the 8 bytes after the first 8 of a key of 17 to 32, and the 8 before the last 8.
func inner(key string) (second, third uint64) {
	p := unsafe.Pointer(unsafe.StringData(key))
	return wordAt(p, 8), wordAt(p, len(key)-16)
}

func wordAt(p unsafe.Pointer, offset int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, offset))[:])
}

// FoldProduct xors the two halves of a 128-bit product.
func FoldProduct(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

func avalanche(h uint64) uint64 {
	h = (h ^ h>>37) * 0x165667919e3779f9
	return h ^ h>>32
}

// Short returns XXH3-64 of a short key, from its Ends.
func Short(first, last uint64, length int, seed uint64) uint64 {
	first ^= flipFirst + seed
	last ^= flipLast - seed
	high, low := bits.Mul64(first, last)
	h := uint64(length) + bits.ReverseBytes64(first) + last + (high ^ low)
	h = (h ^ h>>37) * 0x165667919e3779f9
	return h ^ h>>32
}

// integerMask is the part of integer that depends only on the seed.
func integerMask(seed uint64) uint64 {
	return flip8 - (seed ^ uint64(bits.ReverseBytes32(uint32(seed)))<<32)
}

// integer returns XXH3-64 of the 8 little-endian bytes of key.
func integer(key, mask uint64) uint64 {
	const multiplier = 0x9fb21c651e98df25
	h := bits.RotateLeft64(key, 32) ^ mask
	h = (h ^ bits.RotateLeft64(h, 49) ^ bits.RotateLeft64(h, 24)) * multiplier
	h = (h ^ (h>>35 + 8)) * multiplier
	return h ^ h>>28
}
