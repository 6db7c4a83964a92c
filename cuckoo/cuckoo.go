// Package cuckoo is the cuckoo filter of Fan, Andersen, Kaminsky and Mitzenmacher, from which keys can be removed.
//
// A key's fingerprint lies in one of two buckets of four slots. The false-positive rate holds however full the filter is.
// An add to a full filter is an error, and changes nothing.
//
// Each add takes a slot, also of a key that is there, and a key that is added twice is there until it is removed twice.
// So one key can be added at most 8 times (4 if its two buckets are the same one), and repeats use up the capacity,
// sooner than distinct keys do. Probing first does not avoid repeats safely: it skips false positives, whose removal then loses another key.
//
// Remove only keys that were added. Removing a false positive takes away another key's fingerprint.
package cuckoo

import (
	"encoding/binary"
	"math/bits"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/paging"
	"github.com/blocked/blocked/internal/prefetch"
)

const bucketSlots = 4

var le = binary.LittleEndian

// Filter is a cuckoo filter in memory. Any number of goroutines may probe it at once,
// but a method that changes it must not overlap with any other call.
// The zero Filter is good only as the receiver of [Filter.ReadFrom] or [Filter.UnmarshalBinary].
type Filter struct {
	core
}

type core struct {
	base container.Base
	data []byte // the slots, packed; 0 is an empty one
	layout
	tree  []uint32         // kept for the next search
	image *container.Image // set if the payload lies in a saved filter
	pager *paging.Pager
}

// layout compares several slots at once: the four of a bucket if they fit a word, and otherwise two.
type layout struct {
	buckets, width uint64
	mask           uint64 // of one slot
	lows, highs    uint64 // the lowest and the highest bit of each slot in a word
}

const narrow = 64 / bucketSlots

func newLayout(buckets, width uint64) layout {
	lows := uint64(1) | 1<<width
	if width <= narrow {
		lows |= lows << (2 * width)
	}
	return layout{buckets, width, 1<<width - 1, lows, lows << (width - 1)}
}

// bytes has room for a whole word to be read at the last slot.
func (l *layout) bytes() uint64 { return (l.buckets*bucketSlots*l.width+7)/8 + 7 }

// locate returns a key's first bucket, and its fingerprint.
func (l *layout) locate(hash uint64) (bucket, fingerprint uint64) {
	bucket, _ = bits.Mul64(hash, l.buckets)
	return bucket, 1 + uint64(uint32(hash))*l.mask>>32
}

// other returns the fingerprint's other bucket. Unlike the paper's xor, a difference undoes itself for any number of buckets.
func (l *layout) other(bucket, fingerprint uint64) uint64 {
	sum, _ := bits.Mul64(keyhash.Remix(fingerprint*0x6a09e667f3bcc909), l.buckets)
	return min(sum-bucket, sum-bucket+l.buckets) // the wrong one has wrapped round, or is past the end
}

// word returns the bits from a slot on.
func (f *core) word(slot uint64) uint64 { return wordAt(f.data, slot*f.width) }

func wordAt(data []byte, bit uint64) uint64 {
	return le.Uint64(data[bit/8:bit/8+8:bit/8+8]) >> (bit % 8)
}

// matches is not 0 if a slot in the word holds the fingerprint.
func (l *layout) matches(word, fingerprint uint64) uint64 { return l.zeros(word ^ fingerprint*l.lows) }

// zeros is not 0 if a slot in the word is.
func (l *layout) zeros(word uint64) uint64 { return (word - l.lows) &^ word & l.highs }

// reach is the offset, in a bucket, of the last byte that a probe reads. It can lie in the next cache line.
func (l *layout) reach() uint64 { return 7 + l.width/4*uint64(keyhash.OneIf(l.width > narrow)) }

func (f *core) contains(hash uint64) bool {
	first, fingerprint := f.locate(hash)
	a, b := bucketSlots*first, bucketSlots*f.other(first, fingerprint)
	found := f.matches(f.word(a), fingerprint) | f.matches(f.word(b), fingerprint)
	if f.width > narrow {
		found |= f.matches(f.word(a+2), fingerprint) | f.matches(f.word(b+2), fingerprint)
	}
	return found != 0
}

const maxPlaces = 2

func (f *core) appendPlaces(offsets []uint64, hash uint64) []uint64 {
	first, fingerprint := f.locate(hash)
	return append(offsets, first*f.width/2, f.other(first, fingerprint)*f.width/2)
}

func (f *core) prefetch(hashes []uint64) {
	if len(f.data) <= prefetch.Cached {
		return
	}
	var offsets [4 * keyhash.Lookahead]uint64
	l, reach := f.layout, f.reach()
	for i, hash := range hashes {
		first, fingerprint := l.locate(hash)
		a, b := first*l.width/2, l.other(first, fingerprint)*l.width/2
		*(*[4]uint64)(offsets[4*i:]) = [4]uint64{a, b, a + reach, b + reach}
	}
	prefetch.At(f.data, offsets[:4*len(hashes)])
}

// where returns a bit for each slot of the bucket that holds the fingerprint.
func (f *core) where(bucket, fingerprint uint64) (slots uint8) {
	width, mask := f.width&63, f.mask
	front := f.word(bucketSlots * bucket)
	back := front >> (2 * width & 63)
	if width > narrow {
		back = f.word(bucketSlots*bucket + 2)
	}
	return uint8(keyhash.OneIf(front&mask == fingerprint) | keyhash.OneIf(front>>width&mask == fingerprint)<<1 |
		keyhash.OneIf(back&mask == fingerprint)<<2 | keyhash.OneIf(back>>width&mask == fingerprint)<<3)
}

// firstOf returns the first of the slots that where found.
func firstOf(bucket uint64, slots uint8) uint64 {
	return bucketSlots*bucket + uint64(bits.TrailingZeros8(slots))
}

func (f *core) get(slot uint64) uint64 { return f.word(slot) & f.mask }

func (f *Filter) set(slot, fingerprint uint64) {
	bit := slot * f.width
	word := f.data[bit/8 : bit/8+8]
	le.PutUint64(word, le.Uint64(word)&^(f.mask<<(bit%8))|fingerprint<<(bit%8))
}

func (f *Filter) remove(hash uint64) bool {
	bucket, fingerprint := f.locate(hash)
	for range 2 {
		if slots := f.where(bucket, fingerprint); slots != 0 {
			f.set(firstOf(bucket, slots), 0)
			return true
		}
		bucket = f.other(bucket, fingerprint)
	}
	return false
}

// Clear removes every key.
func (f *Filter) Clear() { mem.Clear(f.data) }
