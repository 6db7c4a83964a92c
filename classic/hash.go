package classic

import (
	"encoding/binary"
	"math/bits"
)

// digest is two results of Austin Appleby's MurmurHash3 (x64, 128 bits, seed 0):
// for the key, and for the key followed by the byte 1.
type digest [4]uint64

// location returns the number whose remainder is the key's bit i. The step is word 2, 3, 3, 2, and so on round.
func (d *digest) location(i uint) uint64 { return d[i%2] + uint64(i)*d[2+(i+1)/2%2] }

// Locations returns the k numbers whose remainders mod m are the key's bits, in a filter of any size.
func Locations(data []byte, k uint) []uint64 {
	var d digest
	d.sum(data)
	locations := make([]uint64, k)
	for i := range k {
		locations[i] = d.location(i)
	}
	return locations
}

// sum computes both hashes in one pass, since they differ only in the last block.
func (d *digest) sum(key []byte) {
	var a, b uint64
	length := uint64(len(key))
	for ; len(key) >= 16; key = key[16:] {
		a, b = absorb(a, b, binary.LittleEndian.Uint64(key), binary.LittleEndian.Uint64(key[8:]))
	}
	var low, high uint64
	if len(key) >= 8 {
		low, high = binary.LittleEndian.Uint64(key), partialWord(key[8:])
	} else {
		low = partialWord(key)
	}
	d[0], d[1] = finish(a^scrambleLow(low), b^scrambleHigh(high), length)

	if one := uint64(1) << (len(key) % 8 * 8); len(key) >= 8 {
		high |= one
	} else {
		low |= one
	}
	if len(key) == 15 {
		a, b = absorb(a, b, low, high)
		low, high = 0, 0
	}
	d[2], d[3] = finish(a^scrambleLow(low), b^scrambleHigh(high), length+1)
}

func partialWord(b []byte) (word uint64) {
	for i, c := range b {
		word |= uint64(c) << (i % 8 * 8)
	}
	return word
}

const c1, c2 = 0x87c37b91114253d5, 0x4cf5ad432745937f

func scrambleLow(w uint64) uint64  { return bits.RotateLeft64(w*c1, 31) * c2 }
func scrambleHigh(w uint64) uint64 { return bits.RotateLeft64(w*c2, 33) * c1 }

func absorb(a, b, low, high uint64) (uint64, uint64) {
	a = (bits.RotateLeft64(a^scrambleLow(low), 27)+b)*5 + 0x52dce729
	return a, (bits.RotateLeft64(b^scrambleHigh(high), 31)+a)*5 + 0x38495ab5
}

func finish(a, b, length uint64) (uint64, uint64) {
	b ^= length
	a = a ^ length + b
	a, b = avalanche(a), avalanche(a+b)
	return a + b, a + 2*b
}

func avalanche(h uint64) uint64 {
	h = (h ^ h>>33) * 0xff51afd7ed558ccd
	h = (h ^ h>>33) * 0xc4ceb9fe1a85ec53
	return h ^ h>>33
}
