package blocked

// The minimal form of a filter, for storage engines: the blocks and an 8-byte trailer.

import (
	"fmt"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
)

const (
	tableTrailerLen = 8
	tableMagic      = 0xb1
	tableVersion    = 1
)

// tableTrailer repeats the block count and k, so that a change to the length or to any one of its bytes shows.
func tableTrailer(blocks uint64, k int) uint64 {
	return (blocks - 1) | uint64(byte(k))<<32 | uint64(^byte(k))<<40 | tableMagic<<48 | tableVersion<<56
}

// TableBuilder makes the filter of a storage engine's table, whose number of keys is
// known only at the end. It holds 8 bytes for each key until then. It is not safe for goroutines.
//
// Its filters have no header and no checksum, as the engine has its own. Probe them with [TableContains].
type TableBuilder struct {
	bitsPerKey float64
	full       []*hashChunk
	last       []uint64 // the hashes in the chunk being filled
}

type hashChunk = [4096]uint64

// An engine makes a builder for each table, so their memory is reused.
var hashChunks = sync.Pool{New: func() any { return new(hashChunk) }}

// NewTableBuilder returns a builder of filters with that many bits for each key, from 1 to 64.
// Ten give a false-positive rate of just under 1%, and sixteen just under 0.1%.
func NewTableBuilder(bitsPerKey float64) (*TableBuilder, error) {
	if !(bitsPerKey >= 1 && bitsPerKey <= 64) {
		return nil, fmt.Errorf("%w: bits per key must be 1 to 64; got %v", ErrInvalid, bitsPerKey)
	}
	return &TableBuilder{bitsPerKey: bitsPerKey}, nil
}

// Add adds a key. One that repeats the key before it takes no space.
func (b *TableBuilder) Add(key []byte) { b.AddHash(xxh3.Hash(key)) }

// AddHash adds a key by a well-mixed hash. [TableBuilder.Add] uses XXH3-64 with seed 0.
func (b *TableBuilder) AddHash(hash uint64) {
	n := len(b.last)
	if n > 0 && b.last[n-1] == hash {
		return
	}
	if n == cap(b.last) {
		b.closeChunk()
		b.last = hashChunks.Get().(*hashChunk)[:0]
	}
	b.last = append(b.last, hash)
}

func (b *TableBuilder) closeChunk() {
	if b.last != nil {
		b.full, b.last = append(b.full, (*hashChunk)(b.last[:cap(b.last)])), nil
	}
}

// Finish appends the filter to dst, and empties the builder for the next table.
// After an error, which means that the filter is too large, dst and the builder are unchanged.
func (b *TableBuilder) Finish(dst []byte) ([]byte, error) {
	plan, err := PlanForBitsPerKey(uint64(len(b.full))*uint64(len(hashChunk{}))+uint64(len(b.last)), b.bitsPerKey)
	if err == nil {
		err = mem.Check(uint64(len(dst)) + plan.Bytes())
	}
	if err != nil {
		return dst, err
	}
	start, size := len(dst), int(plan.Bytes())
	if need := start + size + tableTrailerLen; need > cap(dst) {
		// Unlike make, append clears and copies without a pause for the scheduler.
		grown := make([]byte, start+size, max(need, start+start/4))
		mem.Copy(grown, dst)
		dst = grown
	} else {
		dst = dst[:start+size]
		mem.Clear(dst[start:])
	}
	t := newBlockArray(plan, dst[start:])
	for _, chunk := range b.full {
		t.insertHashes(chunk[:])
	}
	t.insertHashes(b.last)

	b.closeChunk()
	for _, chunk := range b.full {
		hashChunks.Put(chunk)
	}
	b.full = nil
	return le.AppendUint64(dst, tableTrailer(plan.Blocks, plan.K)), nil
}

// TableContains reports whether a filter from [TableBuilder.Finish] may contain the key.
// It works in place, at any alignment, and does not allocate.
// If the bytes are no such filter, it returns true, which costs a read and loses no key.
func TableContains(filter, key []byte) bool {
	if text := keyhash.AsString(key); keyhash.IsShort(text) {
		first, last := keyhash.Ends(text)
		return TableContainsHash(filter, keyhash.Short(first, last, len(key), 0))
	}
	return TableContainsHash(filter, xxh3.Hash(key))
}

// TableContainsHash is [TableContains] for a ready hash, which then serves for every table.
func TableContainsHash(filter []byte, hash uint64) bool {
	blocks, k, ok := tableShape(filter)
	if !ok {
		return true
	}
	var t blockArray
	t.init(filter[:len(filter)-tableTrailerLen], blocks, k, 1)
	return t.contains(hash)
}

// TableContainsBatch sets found[i] to TableContains(filter, keys[i]), and returns how many are true.
// It overlaps the keys' cache misses, and does not allocate. It panics if found is shorter than keys.
func TableContainsBatch(filter []byte, keys [][]byte, found []bool) int {
	return tableContainsKeys(filter, &keyhash.Keys{Bytes: keys}, found)
}

// TableContainsHashBatch is [TableContainsBatch] for ready hashes.
func TableContainsHashBatch(filter []byte, hashes []uint64, found []bool) int {
	return tableContainsKeys(filter, &keyhash.Keys{Hashes: hashes}, found)
}

func tableContainsKeys(filter []byte, keys *keyhash.Keys, found []bool) int {
	found = keys.Answers(found)
	blocks, k, ok := tableShape(filter)
	if !ok {
		for i := range found {
			found[i] = true
		}
		return len(found)
	}
	var f core // its zero hasher is XXH3-64 with seed 0
	f.init(filter[:len(filter)-tableTrailerLen], blocks, k, 1)
	return f.containsWarm(keys, found)
}

// tableShape reads the trailer. ok is false if the bytes are no filter.
func tableShape(filter []byte) (blocks uint64, k int, ok bool) {
	size := len(filter) - tableTrailerLen
	if size < blockBytes || size%blockBytes != 0 {
		return 0, 0, false
	}
	trailer := le.Uint64(filter[size:])
	blocks, k = uint64(size/blockBytes), int(byte(trailer>>32))
	return blocks, k, blocks <= maxBlocks && k >= 1 && k <= maxK && trailer == tableTrailer(blocks, k)
}
