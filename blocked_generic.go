package blocked

// The layout, and the kernel that is its reference.
//
// A block is 64 bytes: sixteen little-endian 32-bit words. Lane i, for i from 0
// to 7, is the 64 bits of words i and i+8. For a key with the 64-bit hash h:
//
//	block = the high 64 bits of h × blocks
//	x     = the low 32 bits of h
//	for j from 0 to k−1:
//	    lane = (x + j) mod 8
//	    bit  = the top 6 bits of x × salts[j div 8][lane] mod 2^32
//
// The first lane rotates with the key, so every lane fills evenly for any k.
// A salt belongs to a lane, not to j, so a vector kernel computes a whole layer
// (eight lanes) at once, and a mask of ones and zeros says which lanes count.
// A lane's two words lie in the block's two halves, so one blend on the product's
// sign picks the word, and nothing is widened to 64 bits.
//
// A key with more blocks repeats this with keyhash.Remix of the hash before.

import (
	"encoding/binary"
	"math/bits"
	"runtime"
	"unsafe"

	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
)

const lanes = 8

var le = binary.LittleEndian

// salts are part of the file format: layer 0, then layer 1. They are the high
// halves of SplitMix64's first 16 outputs from seed 0, made odd.
var salts = [2 * lanes]uint32{
	0xe220a839, 0x6e789e6b, 0x06c45d19, 0xf88bb8a9, 0x1b39896b, 0x53cb9f0d, 0x2c829abf, 0xc584133b,
	0x3ee57891, 0xf3b8488d, 0x657eecdd, 0xc2d326e1, 0x8621a03f, 0x8e1f7555, 0xb54e0f17, 0x84bb3f97,
}

// A laneMask serves the last layer of one k. Its eight words from index ^x mod 8
// are 1 for the lanes that the key uses, and 0 for the others.
type laneMask [2 * lanes]uint32

// laneMasks[n-1] is for a last layer of n lanes. Each fills one cache line, so no load from it is split.
var laneMasks = func() *[lanes]laneMask {
	all := (*[lanes]laneMask)(unsafe.Pointer(&mem.Aligned(lanes * blockBytes)[0]))
	for n := range all {
		for i := range all[n] {
			all[n][i] = uint32(keyhash.OneIf((i+1)%lanes <= n))
		}
	}
	return all
}()

type block = [blockBytes]byte

func (t *blockArray) offset(hash uint64) uint64 {
	index, _ := bits.Mul64(hash, t.blocks)
	return index * blockBytes
}

func (t *blockArray) block(hash uint64) *block {
	at := t.offset(hash)
	return (*block)(t.data[at : at+blockBytes])
}

// locate returns the byte offset of the word, and the bit in it, that the key x has in a lane.
func locate(x, salt uint32, lane uint) (offset, bit uint) {
	b := uint(x * salt >> 26)
	return b&32 + 4*lane, b % 32
}

// step locates bit number j of the key x.
func step(x uint32, j uint) (offset, bit uint) {
	lane := (uint(x) + j) % lanes
	return locate(x, salts[j&lanes|lane], lane)
}

// allLanes is the mask of a layer that is not the last.
var allLanes = [lanes]uint32{1, 1, 1, 1, 1, 1, 1, 1}

// lastLayer returns the salts of the last layer, and the lanes of it that the key x uses.
func (t *blockArray) lastLayer(x uint32) (layer, used *[lanes]uint32) {
	return (*[lanes]uint32)(salts[(t.k-1)&lanes:]), (*[lanes]uint32)(t.laneMask[^x%lanes:])
}

func probeGeneric(t *blockArray, hash uint64) bool {
	b, x := t.block(hash), uint32(hash)
	if t.shared {
		var steady block
		copyShared(steady[:], t.block(hash)[:]) // by way of b, steady would escape on 32-bit platforms
		b = &steady
	}
	layer, used := t.lastLayer(x)
	miss := missing(b, x, layer, used)
	if t.k > lanes {
		miss |= missing(b, x, (*[lanes]uint32)(salts[:]), &allLanes)
	}
	runtime.KeepAlive(t) // or the memory of a dropped filter could be released under b. Assembly is never interrupted for that.
	return miss == 0
}

// missing is 1 if one of the key's bits in a layer is clear. It is unrolled, and does
// not stop at the first such bit, since that branch would be mispredicted. The compiler
// cannot see that locate stays inside the block, and its checks would double the time.
func missing(b *block, x uint32, layer, used *[lanes]uint32) uint32 {
	in := func(lane uint) uint32 {
		offset, bit := locate(x, layer[lane], lane)
		return used[lane] &^ (le.Uint32((*[4]byte)(unsafe.Add(unsafe.Pointer(b), offset))[:]) >> bit)
	}
	return in(0) | in(1) | in(2) | in(3) | in(4) | in(5) | in(6) | in(7)
}

// insertGeneric follows the definition step by step.
func insertGeneric(t *blockArray, hash uint64) {
	b, x := t.block(hash), uint32(hash)
	for j := range uint(t.k) {
		offset, bit := step(x, j)
		b[offset+bit/8] |= 1 << (bit % 8)
	}
}

// prefetchGeneric loads a byte of each block. The loads do not depend on each other, so their misses overlap.
func prefetchGeneric(t *blockArray, hashes []uint64) {
	var sum byte
	for _, hash := range hashes {
		sum += t.block(hash)[0]
	}
	runtime.KeepAlive(sum)
}
