// Package counting is a Bloom filter from which keys can be removed, after Fan, Cao, Almeida and Broder.
//
// Each bit becomes a 4-bit counter, and all of a key's counters lie in one 64-byte block. A key that is added twice
// is there until it is removed twice. A counter that reaches [MaxCount] stays there, so that no key is lost;
// keys that share it may then linger as false positives.
//
// Remove only keys that were added. Removing a false positive lowers other keys' counters, and can make them absent.
package counting

// A block is eight little-endian words of sixteen counters. For a key with the hash h:
//
//	block = the high 64 bits of h × blocks
//	picks = keyhash.Remix(h)
//	for j from 0 to k−1: the counter is number (picks >> 4j) mod 16, in word (h + j) mod 8
//
// A counter that a key picks twice counts once.

import (
	"encoding/binary"
	"math/bits"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/paging"
	"github.com/blocked/blocked/internal/prefetch"
)

// MaxCount is the value at which a counter stays.
const MaxCount = 15

const (
	blockBytes = 64
	words      = 8
	// lowBits has the lowest bit of each counter in a word.
	lowBits = 0x1111111111111111
)

var le = binary.LittleEndian

// Filter is a counting filter in memory. Any number of goroutines may probe it at once,
// but a method that changes it must not overlap with any other call.
// The zero Filter is good only as the receiver of [Filter.ReadFrom] or [Filter.UnmarshalBinary].
type Filter struct {
	core
}

type core struct {
	base   container.Base
	data   []byte
	blocks uint64
	k      uint64
	image  *container.Image // set if the payload lies in a saved filter
	pager  *paging.Pager
}

// Clear removes every key.
func (f *Filter) Clear() { mem.Clear(f.data) }

type block [blockBytes]byte

func (f *core) offset(hash uint64) uint64 {
	index, _ := bits.Mul64(hash, f.blocks)
	return index * blockBytes
}

func (f *core) block(hash uint64) *block {
	at := f.offset(hash)
	return (*block)(f.data[at : at+blockBytes])
}

func (b *block) word(i uint64) []byte { return b[i%words*8:][:8] }

const maxPlaces = 1

func (f *core) appendPlaces(offsets []uint64, hash uint64) []uint64 {
	return append(offsets, f.offset(hash))
}

func (f *core) prefetch(hashes []uint64) {
	var offsets [keyhash.Lookahead]uint64
	for i, hash := range hashes {
		offsets[i] = f.offset(hash)
	}
	prefetch.At(f.data, offsets[:len(hashes)])
}

// contains does not stop at the first empty counter, since that branch would be mispredicted.
func (f *core) contains(hash uint64) bool {
	b, shifts := f.block(hash), bits.RotateLeft64(keyhash.Remix(hash), 2)
	var belowZero uint64
	for word, end := hash, hash+f.k; word != end; word++ {
		belowZero |= le.Uint64(b.word(word))>>(shifts&60)&MaxCount - 1
		shifts = bits.RotateLeft64(shifts, -4)
	}
	return int64(belowZero) >= 0
}

func (f *core) count(hash uint64) int {
	b, picks, least := f.block(hash), keyhash.Remix(hash), uint64(MaxCount)
	for j := range f.k {
		least = min(least, le.Uint64(b.word(hash+j))>>(picks%16*4)&MaxCount)
		picks >>= 4
	}
	return int(least)
}

// change adds step, which is 1 or −1, to each of a key's counters that is not saturated.
func (f *Filter) change(hash uint64, step int64) {
	b, picks := f.block(hash), keyhash.Remix(hash)
	for j := range min(f.k, words) {
		chosen := uint64(1) << (picks % 16 * 4)
		if j+words < f.k {
			chosen |= 1 << (picks >> 32 % 16 * 4)
		}
		word := b.word(hash + j)
		counters := le.Uint64(word)
		pairs := counters & (counters >> 1)
		le.PutUint64(word, counters+uint64(step)*(chosen&^(pairs&(pairs>>2))))
		picks >>= 4
	}
}

func (f *Filter) add(hash uint64) { f.change(hash, 1) }

func (f *Filter) testAndAdd(hash uint64) bool {
	seen := f.contains(hash)
	f.change(hash, 1)
	return seen
}

func (f *Filter) remove(hash uint64) bool {
	if !f.contains(hash) {
		return false
	}
	f.change(hash, -1)
	return true
}
