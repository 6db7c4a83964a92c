// Package ribbon is the smallest filter, for lists that never change. From a million keys on it takes at most
// 1.02 × log2(1/rate) + 0.15 bits per key, at rates from 50% to 1e-9: 6.9 bits at 1%, and 20.2 at one in a million.
//
// It is the bumped ribbon retrieval of Dillinger, Hübschle-Schneider, Sanders and Walzer (2022).
// [Build] makes a filter from keys in memory, and a [Builder] from a stream of any length.
package ribbon

// A layer is a table of bits, with a row for each slot and a column for each bit of a fingerprint.
// A key picks some of the 64 slots from its start on, and the build fills the table so that their rows
// xor to the key's fingerprint. An absent key passes each column with a chance of one half.
//
// The table is stored in blocks of 64 slots, a word for each column. The first blocks are narrow: they
// have one column fewer than the others, which lets the size follow the rate between powers of two.
//
// A layer has slightly fewer slots than keys, so hardly any slot is wasted. Two blocks form a bucket, and a byte
// between them holds its threshold. The keys that start before the threshold, about one in 55, are bumped to
// the next layer. The paper keeps thresholds in an array of their own; here a probe finds all it needs in one place.
//
// docs/format.md has the formulas.

import (
	"encoding/binary"
	"math/bits"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/cpu"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/paging"
)

var le = binary.LittleEndian

// Filter is a ribbon filter in memory. It cannot change, and any number of goroutines may probe it at once.
// The zero Filter is good only as the receiver of [Filter.ReadFrom] or [Filter.UnmarshalBinary].
type Filter struct {
	core
}

type core struct {
	base container.Base
	data []byte // the layers, and then the directory
	shape
	layers []layer
	image  *container.Image // set if the payload lies in a saved filter
	pager  *paging.Pager
}

const (
	blockSlots  = 64
	bucketSlots = 2 * blockSlots
	// groupLen is how many columns are tested at once.
	groupLen = 8
)

// The multipliers are the fractions of the golden ratio, √2 and √3.
const (
	mixing         = 0x9e3779b97f4a7c15
	picking        = 0x6a09e667f3bcc909
	fingerprinting = 0xbb67ae8584caa73b
)

// mix gives a hash anew for each layer. No two hashes become one.
func mix(hash uint64) uint64 { return ((hash ^ hash>>32) + 1) * mixing }

func mixAll(hashes []uint64) {
	for i, hash := range hashes {
		hashes[i] = mix(hash)
	}
}

// picks has bit i set if the key picks the slot i after its start.
func picks(x uint64) uint64 { return keyhash.FoldProduct(x, picking) | 1 }

func fingerprint(x uint64) uint64 { return keyhash.FoldProduct(x, fingerprinting) }

// shape is the columns of a layer.
type shape struct {
	wide   uint64 // the columns of a block that is not narrow
	narrow uint64 // how many blocks are
}

// offset returns where a block starts in its layer.
func (s shape) offset(block uint64) uint64 {
	return 8*(block*s.wide-min(block, s.narrow)) + (block+1)/2
}

// thresholdAt returns where the threshold of a block's bucket lies.
func (s shape) thresholdAt(block uint64) uint64 { return s.offset(block|1) - 1 }

func (s shape) columns(block uint64) uint64 { return s.wide - uint64(keyhash.OneIf(block < s.narrow)) }

type layer struct {
	data   []byte // goes on to the payload's end, since a probe reads whole groups of columns
	starts uint64 // the slots, but for the last block
	shape
}

func (l *layer) blocks() uint64 { return l.starts/blockSlots + 1 }

func (l *layer) start(x uint64) uint64 {
	start, _ := bits.Mul64(x, l.starts)
	return start
}

// spot is all that a key's probe of one layer needs. The NEON kernels load and store its fields in pairs.
type spot struct {
	first, second uint64 // where its two blocks start
	low, high     uint64 // the slots that it picks in each
	want, columns uint64
	thresholdAt   uint64
	inBucket      uint64 // its start, from the bucket's
}

func (l *layer) locate(x uint64, s *spot) {
	start, picked := l.start(x), picks(x)
	block, shift := start/blockSlots, start%blockSlots
	s.first, s.second = l.offset(block), l.offset(block+1)
	s.low, s.high = picked<<shift, picked>>1>>(blockSlots-1-shift)
	s.want, s.columns = fingerprint(x), l.columns(block)
	s.thresholdAt, s.inBucket = l.thresholdAt(block), start%bucketSlots
}

func (l *layer) bumps(s *spot) bool { return s.inBucket < uint64(l.data[s.thresholdAt]) }

// passes tests the key's first groups of columns, up to the one that has column limit−1.
func (l *layer) passes(s *spot, limit uint64) bool {
	first, second, low, high, want := s.first, s.second, s.low, s.high, s.want
	for left := s.columns; ; left -= groupLen {
		var got uint8
		if a, b := (*group)(l.data[first:]), (*group)(l.data[second:]); cpu.UseSIMD {
			got = paritiesSIMD(a, b, low, high)
		} else {
			got = parities(a, b, low, high)
		}
		wrong := (got ^ uint8(want)) & (1<<min(left, groupLen) - 1)
		if min(left, limit) <= groupLen || wrong != 0 {
			return wrong == 0
		}
		first, second, want, limit = first+8*groupLen, second+8*groupLen, want>>groupLen, limit-groupLen
	}
}

// group is some columns of one block.
type group [8 * groupLen]byte

// parities xors the rows that low picks in one block, and high in the next.
func parities(first, second *group, low, high uint64) (row uint8) {
	for column := range groupLen {
		picked := le.Uint64(first[8*column:])&low ^ le.Uint64(second[8*column:])&high
		row |= uint8(bits.OnesCount64(picked)&1) << column
	}
	return row
}

func (f *core) contains(hash uint64) bool {
	var s spot
	for i := range f.layers {
		l := &f.layers[i]
		hash = mix(hash)
		l.locate(hash, &s)
		if !l.bumps(&s) {
			return l.passes(&s, l.wide)
		}
	}
	return false
}

const maxPlaces = 2

// appendPlaces gives the two ends of a key's place in the first layer. Only a read would tell whether it is bumped.
func (f *core) appendPlaces(offsets []uint64, hash uint64) []uint64 {
	if len(f.layers) == 0 {
		return offsets
	}
	l := &f.layers[0]
	block := l.start(mix(hash)) / blockSlots
	return append(offsets, l.offset(block), l.offset(block+2)-1)
}
