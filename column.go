package blocked

import (
	"fmt"
	"math"
	"slices"

	"github.com/blocked/blocked/internal/answers"
	"github.com/blocked/blocked/internal/keyhash"
)

// Column is a batch of keys that lie in one buffer, as query engines hold them. It copies nothing,
// so the buffer and the offsets must not change while it is in use.
// Each key is the same key as its bytes. A column has no nulls: mask the answers with the array's validity bitmap.
// The zero Column is empty.
type Column struct{ keys keyhash.Column }

// BinaryColumn returns the keys data[offsets[i]:offsets[i+1]], which is how Apache Arrow lays out strings and binary values.
// The first offset need not be 0, as in a sliced array. It panics if an offset is negative, less than the one before, or past the end of data.
func BinaryColumn[Offset int32 | int64](data []byte, offsets []Offset) Column {
	if len(offsets) == 0 {
		return Column{}
	}
	if !rising(offsets) || int64(offsets[len(offsets)-1]) > int64(len(data)) {
		panic(badOffset(offsets, len(data)))
	}
	c := Column{keyhash.Column{Data: data, Len: len(offsets) - 1}}
	switch offsets := any(offsets).(type) {
	case []int32:
		c.keys.Narrow = offsets
	case []int64:
		c.keys.Wide = offsets
	}
	return c
}

// rising has no branch for each offset: one that is negative, or falls, leaves a sign bit.
func rising[Offset int32 | int64](offsets []Offset) bool {
	signs := offsets[0]
	for ; len(offsets) > 4; offsets = offsets[4:] {
		a, b, c, d, e := offsets[0], offsets[1], offsets[2], offsets[3], offsets[4]
		signs |= (b - a) | (c - b) | (d - c) | (e - d) | b | c | d | e
	}
	return signs >= 0 && slices.IsSorted(offsets)
}

func badOffset[Offset int32 | int64](offsets []Offset, size int) string {
	var least Offset
	i := slices.IndexFunc(offsets, func(offset Offset) bool {
		bad := offset < least || int64(offset) > int64(size)
		if !bad {
			least = offset
		}
		return bad
	})
	return fmt.Sprintf("blocked: offset %d of a column is %d, and must be from %d to the buffer's length, %d", i, offsets[i], least, size)
}

// FixedColumn returns the keys of width bytes each that fill data. With a width of 8, they are the keys of
// the Uint64 methods in little-endian order. It panics unless width is above 0 and divides the length of data.
func FixedColumn(data []byte, width int) Column {
	if width < 1 || len(data)%width != 0 {
		panic(fmt.Sprintf("blocked: a column of %d bytes cannot have keys of the width %d", len(data), width))
	}
	return Column{keyhash.Column{Data: data, Width: width, Len: len(data) / width}}
}

// Len returns the number of keys.
func (c Column) Len() int { return c.keys.Len }

// ContainsColumn is ContainsBatch for a column.
func (f *core) ContainsColumn(keys Column, found []bool) int {
	return f.containsKeys(&keyhash.Keys{Column: &keys.keys}, found)
}

// AddColumn is [Filter.AddBatch] for a column.
func (f *Filter) AddColumn(keys Column) { f.addKeys(&keyhash.Keys{Column: &keys.keys}) }

// AddColumn is [Filter.AddColumn].
func (c *Concurrent) AddColumn(keys Column) { c.addShared(&keyhash.Keys{Column: &keys.keys}, nil) }

// AppendSelection appends the index of each answer that is true, in order. It does not allocate if dst has
// room for one index for every answer, and may write over all that room. It panics for more than 2^32 answers.
func AppendSelection(dst []uint32, found []bool) []uint32 {
	if uint64(len(found)) > math.MaxUint32+1 {
		panic(fmt.Sprintf("blocked: a selection of 32-bit indexes cannot cover %d answers", len(found)))
	}
	start := len(dst)
	dst = slices.Grow(dst, len(found))
	return dst[:start+len(answers.Select(dst[start:start+len(found)], found, true))]
}

// AppendBitmap appends the answers as whole bytes, with the first answer in the lowest bit, as Apache Arrow has them.
// Bits past the last answer are 0.
func AppendBitmap(dst []byte, found []bool) []byte {
	start, size := len(dst), int((uint(len(found))+7)/8)
	dst = slices.Grow(dst, size)[:start+size]
	answers.Pack(dst[start:], found)
	return dst
}
