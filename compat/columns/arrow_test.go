package columns

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/testkit"
)

const rows = 700

var types = []arrow.DataType{
	arrow.BinaryTypes.String, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.Binary, arrow.BinaryTypes.LargeBinary,
	&arrow.FixedSizeBinaryType{ByteWidth: 16}, &arrow.FixedSizeBinaryType{ByteWidth: 5}, arrow.PrimitiveTypes.Uint64,
}

// columnOf follows docs/columns.md.
func columnOf(a arrow.Array) blocked.Column {
	if a.Len() == 0 {
		return blocked.Column{}
	}
	buffer := func(i int) []byte {
		if b := a.Data().Buffers()[i]; b != nil {
			return b.Bytes()
		}
		return nil
	}
	switch a := a.(type) {
	case interface{ ValueOffsets() []int32 }:
		return blocked.BinaryColumn(buffer(2), a.ValueOffsets())
	case interface{ ValueOffsets() []int64 }:
		return blocked.BinaryColumn(buffer(2), a.ValueOffsets())
	case *array.FixedSizeBinary:
		width := a.DataType().(*arrow.FixedSizeBinaryType).ByteWidth
		return blocked.FixedColumn(buffer(1)[width*a.Data().Offset():][:width*a.Len()], width)
	}
	return blocked.FixedColumn(arrow.GetBytes(a.(*array.Uint64).Values()), 8)
}

// keysOf asks Arrow for one value at a time. It includes whatever lies under each null.
func keysOf(a arrow.Array) [][]byte {
	keys := make([][]byte, a.Len())
	for i := range keys {
		switch a := a.(type) {
		case arrow.TypedArray[string]:
			keys[i] = []byte(a.Value(i))
		case arrow.TypedArray[[]byte]:
			keys[i] = a.Value(i)
		default:
			keys[i] = binary.NativeEndian.AppendUint64(nil, a.(*array.Uint64).Value(i))
		}
	}
	return keys
}

func build(kind arrow.DataType, n int, isNull func(row int) bool) arrow.Array {
	builder := array.NewBuilder(memory.DefaultAllocator, kind)
	for row, random := range testkit.Hashes(1, n) {
		if isNull(row) {
			builder.AppendNull()
			continue
		}
		text := strings.Repeat(fmt.Sprintf("%016x", random), 3)
		switch builder := builder.(type) {
		case *array.Uint64Builder:
			builder.Append(random)
		case *array.FixedSizeBinaryBuilder:
			builder.Append([]byte(text[:kind.(*arrow.FixedSizeBinaryType).ByteWidth]))
		default:
			builder.(interface{ AppendString(string) }).AppendString(text[:random%41])
		}
	}
	return builder.NewArray()
}

func never(int) bool { return false }

func eachArray(t *testing.T, test func(t *testing.T, a arrow.Array)) {
	for _, kind := range types {
		whole, holed := build(kind, rows, never), build(kind, rows, func(row int) bool { return row%7 == 4 })
		for name, a := range map[string]arrow.Array{
			"whole":             whole,
			"sliced":            array.NewSlice(whole, 13, rows-6),
			"sliced twice":      array.NewSlice(array.NewSlice(whole, 13, rows-6), 100, 109),
			"empty":             build(kind, 0, never),
			"empty slice":       array.NewSlice(whole, 50, 50),
			"no buffers":        array.MakeFromData(array.NewData(kind, 0, make([]*memory.Buffer, len(kind.Layout().Buffers)), nil, 0, 0)),
			"nulls":             holed,
			"sliced with nulls": array.NewSlice(holed, 3, rows-9),
			"only nulls":        build(kind, 20, func(int) bool { return true }),
		} {
			t.Run(kind.String()+"/"+name, func(t *testing.T) { test(t, a) })
		}
	}
}

func newFilter() *blocked.Filter { return testkit.Must(blocked.New(rows, 0.01)) }

func wantSameFile(t *testing.T, got, want *blocked.Filter) {
	t.Helper()
	if !bytes.Equal(testkit.Must(got.MarshalBinary()), testkit.Must(want.MarshalBinary())) {
		t.Error("the column set other bits than its values do")
	}
}

func TestAdds(t *testing.T) {
	eachArray(t, func(t *testing.T, a arrow.Array) {
		got, want := newFilter(), newFilter()
		got.AddColumn(columnOf(a))
		for _, key := range keysOf(a) {
			want.Add(key)
		}
		wantSameFile(t, got, want)
	})
}

func TestProbes(t *testing.T) {
	eachArray(t, func(t *testing.T, a arrow.Array) {
		f, keys := newFilter(), keysOf(a)
		for row := 0; row < len(keys); row += 2 {
			f.Add(keys[row])
		}
		var selection []uint32
		all, valid := array.NewBooleanBuilder(memory.DefaultAllocator), array.NewBooleanBuilder(memory.DefaultAllocator)
		for row, key := range keys {
			all.Append(f.Contains(key))
			valid.Append(f.Contains(key) && a.IsValid(row))
			if f.Contains(key) {
				selection = append(selection, uint32(row))
			}
		}

		found := make([]bool, a.Len())
		if n := f.ContainsColumn(columnOf(a), found); n != len(selection) {
			t.Errorf("found %d keys, want %d", n, len(selection))
		}
		if got := blocked.AppendSelection(nil, found); !slices.Equal(got, selection) {
			t.Errorf("selected %v, want %v", got, selection)
		}
		bitmap := blocked.AppendBitmap(nil, found)
		wantBitmap(t, bitmap, all.NewBooleanArray())
		if a.NullN() > 0 {
			bitutil.BitmapAnd(bitmap, a.NullBitmapBytes(), 0, int64(a.Data().Offset()), bitmap, 0, int64(a.Len()))
		}
		wantBitmap(t, bitmap, valid.NewBooleanArray())
	})
}

func wantBitmap(t *testing.T, bitmap []byte, want *array.Boolean) {
	t.Helper()
	if got := array.NewBoolean(want.Len(), memory.NewBufferBytes(bitmap), nil, 0); !array.Equal(got, want) {
		t.Errorf("Arrow reads the bitmap as %v, want %v", got, want)
	}
}

func TestIntegersAreTheKeysOfTheUint64Methods(t *testing.T) {
	a := array.NewSlice(build(arrow.PrimitiveTypes.Uint64, rows, never), 13, rows-6).(*array.Uint64)
	var data []byte
	for _, value := range a.Values() {
		data = binary.LittleEndian.AppendUint64(data, value)
	}
	got, want := newFilter(), newFilter()
	got.AddColumn(blocked.FixedColumn(data, 8))
	want.AddUint64Batch(a.Values())
	wantSameFile(t, got, want)
}

// ValueBytes starts at a slice's first value, but ValueOffsets counts from the start of the whole buffer.
func TestValueBytesOfASliceAreRefused(t *testing.T) {
	a := array.NewSlice(build(arrow.BinaryTypes.String, rows, never), 1, rows).(*array.String)
	testkit.Panics(t, "the buffer's length", func() { blocked.BinaryColumn(a.ValueBytes(), a.ValueOffsets()) })
}
