// Package answers counts and selects the answers of a batch, eight at a time.
package answers

import (
	"encoding/binary"
	"math/bits"

	"github.com/blocked/blocked/internal/mem"
)

// eight returns the first eight answers as bits, the first in the lowest.
func eight(flags []byte) uint8 {
	return uint8(binary.LittleEndian.Uint64(flags) * 0x0102040810204080 >> 56)
}

// Count returns how many are true.
func Count(found []bool) (count int) {
	flags := mem.Flags(found)
	for ; len(flags) >= 8; flags = flags[8:] {
		count += int(binary.LittleEndian.Uint64(flags) * 0x0101010101010101 >> 56)
	}
	for _, flag := range flags {
		count += int(flag)
	}
	return count
}

// Pack sets bit i mod 8 of bitmap[i / 8] to found[i], and clears the rest of the last byte.
func Pack(bitmap []byte, found []bool) {
	flags := mem.Flags(found)
	whole := bitmap[:len(flags)/8]
	for i := range whole {
		whole[i] = eight(flags[8*i : 8*i+8])
	}
	if rest := flags[8*len(whole):]; len(rest) > 0 {
		var last [8]byte
		copy(last[:], rest)
		bitmap[len(whole)] = eight(last[:])
	}
}

// Unpack sets found[i] to bit i of set, for up to 64 answers.
func Unpack(found []bool, set uint64) {
	const ones = 0x0101010101010101
	flags := mem.Flags(found)
	for ; len(flags) >= 8; flags, set = flags[8:], set>>8 {
		// Byte i keeps bit i, and the sum carries that to the byte's top.
		binary.LittleEndian.PutUint64(flags, (set&0xff*ones&0x8040201008040201+0x7f*ones)>>7&ones)
	}
	for i := range flags {
		flags[i] = byte(set >> i & 1)
	}
}

// positions has, for each eight answers, the positions of those that are true, two to a word.
var positions = func() (table [256]struct {
	pairs [4]uint64
	count uint
}) {
	for set := range table {
		row := &table[set]
		for rest := uint8(set); rest != 0; rest &= rest - 1 {
			mem.Halves(&row.pairs)[row.count] = uint32(bits.TrailingZeros8(rest))
			row.count++
		}
	}
	return table
}()

// Select returns the indexes of the answers that are equal to want, in order. It writes over all of indexes[:len(found)].
func Select(indexes []uint32, found []bool, want bool) []uint32 {
	flags, indexes := mem.Flags(found), indexes[:len(found)]
	var flip uint8
	if !want {
		flip = 0xff
	}
	n, twice := uint(0), uint64(0) // twice has the next answer's index in both halves
	for ; len(flags) >= 8; flags, twice = flags[8:], twice+(8<<32|8) {
		row, into := &positions[eight(flags)^flip], mem.Pairs((*[8]uint32)(indexes[n:n+8]))
		binary.NativeEndian.PutUint64(into[0:], row.pairs[0]+twice)
		binary.NativeEndian.PutUint64(into[8:], row.pairs[1]+twice)
		binary.NativeEndian.PutUint64(into[16:], row.pairs[2]+twice)
		binary.NativeEndian.PutUint64(into[24:], row.pairs[3]+twice)
		n += row.count
	}
	for i, flag := range flags {
		indexes[n] = uint32(twice) + uint32(i)
		n += uint(flag^flip) & 1
	}
	return indexes[:n]
}

// AllOf sets found[i] to whether the n answers from each[n*i] on are all true.
func AllOf(found, each []bool, n int) {
	flags := mem.Flags(each)
	if n == 2 {
		for i := range found {
			found[i] = binary.LittleEndian.Uint16(flags[2*i:2*i+2]) == 0x0101
		}
		return
	}
	for i := range found {
		all := uint8(1)
		for _, flag := range flags[n*i : n*i+n] {
			all &= flag
		}
		found[i] = all != 0
	}
}
