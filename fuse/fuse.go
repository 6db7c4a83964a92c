// Package fuse is the binary fuse filter of Graf and Lemire, for lists that never change.
// It takes 9.2 bits per key at 0.39%, and 18.3 at 1.6e-5. Package ribbon is smaller, at any rate.
//
// [Build] makes one from keys in memory, and a [Builder] from a stream of any length.
// A key has a fingerprint of 8, 16 or 32 bits: the narrowest that delivers the rate.
package fuse

// A key has three slots, in three consecutive segments of its shard, and the build
// fills the slots so that the three xor to its fingerprint. docs/format.md has the formulas.

import (
	"encoding/binary"
	"math/bits"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/paging"
)

var le = binary.LittleEndian

// Filter is a binary fuse filter in memory. It cannot change, and any number of goroutines may probe it at once.
// The zero Filter is good only as the receiver of [Filter.ReadFrom] or [Filter.UnmarshalBinary].
type Filter struct {
	core
}

type core struct {
	base   container.Base
	data   []byte // the directory of shards, and then the slots
	slots  []byte
	shards []shard
	width
	image *container.Image // set if the payload lies in a saved filter
	pager *paging.Pager
}

// width is the size of a slot: 1 << width bytes.
type width uint8

func (w width) bits() uint64 { return 8 << (w & 3) }

// fingerprint is never 0, so three slots that no key has filled match nothing.
func (w width) fingerprint(hash uint64) uint32 {
	return 1 + uint32(uint64(uint32(hash))*(1<<w.bits()-1)>>32)
}

// xor combines the slots at three offsets in bytes.
func (w width) xor(slots []byte, a, b, c uint64) uint32 {
	switch w {
	case 0:
		return uint32(slots[a] ^ slots[b] ^ slots[c])
	case 1:
		return uint32(le.Uint16(slots[a:]) ^ le.Uint16(slots[b:]) ^ le.Uint16(slots[c:]))
	}
	return le.Uint32(slots[a:]) ^ le.Uint32(slots[b:]) ^ le.Uint32(slots[c:])
}

// shard is a filter of its own, for the keys whose hashes have the same top bits.
type shard struct {
	slots      []byte
	first      uint64 // its first slot, among all
	span       uint64 // its slots, but for the last two segments
	segmentLen uint64 // a power of two
	salt       uint64 // attempt × saltStep
}

// saltStep is the fraction of √2, made odd.
const saltStep = 0x6a09e667f3bcc909

func (s *shard) size() uint64 { return s.span + 2*s.segmentLen }

// locate returns a key's slots within the shard.
func (s *shard) locate(hash uint64) (a, b, c uint64) {
	x, mask := keyhash.Remix(hash+s.salt), s.segmentLen-1
	a, _ = bits.Mul64(x, s.span)
	return a, (a + s.segmentLen) ^ (x >> 16 & mask), (a + 2*s.segmentLen) ^ (x & mask)
}

func (f *core) shardOf(hash uint64) *shard {
	i, _ := bits.Mul64(hash, uint64(len(f.shards)))
	return &f.shards[i]
}

const maxPlaces = 3

func (f *core) appendPlaces(offsets []uint64, hash uint64) []uint64 {
	s := f.shardOf(hash)
	a, b, c := s.locate(hash)
	start := uint64(len(f.data)-len(f.slots)) + s.first<<f.width
	return append(offsets, start+a<<f.width, start+b<<f.width, start+c<<f.width)
}

func (f *core) contains(hash uint64) bool {
	s := f.shardOf(hash)
	a, b, c := s.locate(hash)
	switch slots := s.slots; f.width {
	case 0:
		return width(0).xor(slots, a, b, c) == width(0).fingerprint(hash)
	case 1:
		return width(1).xor(slots, 2*a, 2*b, 2*c) == width(1).fingerprint(hash)
	default:
		return width(2).xor(slots, 4*a, 4*b, 4*c) == width(2).fingerprint(hash)
	}
}
