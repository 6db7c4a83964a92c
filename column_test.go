package blocked

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/testkit"
)

// columnOptions has each way to hash a column, and each way through the batch code.
func columnOptions() map[string][]Option {
	sets := optionSets()
	sets["secret alone"] = []Option{WithSecret([16]byte{4})}
	sets["2 blocks"] = []Option{WithBlocksPerKey(2)}
	return sets
}

// keysOfLengths returns random keys, with letters of both cases among their bytes.
func keysOfLengths(lengths []int) [][]byte {
	source, keys := rand.NewChaCha8([32]byte{}), make([][]byte, len(lengths))
	for i, length := range lengths {
		keys[i] = make([]byte, length)
		_, _ = source.Read(keys[i])
	}
	return keys
}

func keysOfWidth(width, n int) [][]byte { return keysOfLengths(slices.Repeat([]int{width}, n)) }

func offsetsOf[Offset int32 | int64](keys [][]byte, first Offset) []Offset {
	offsets := []Offset{first}
	for i, key := range keys {
		offsets = append(offsets, offsets[i]+Offset(len(key)))
	}
	return offsets
}

// columnsOf returns the keys, which fill data, in each layout that can hold them.
func columnsOf(keys [][]byte, data []byte) map[string]Column {
	padded := slices.Concat([]byte("front"), data, []byte("back"))
	columns := map[string]Column{
		"32 bits":         BinaryColumn(data, offsetsOf[int32](keys, 0)),
		"64 bits":         BinaryColumn(data, offsetsOf[int64](keys, 0)),
		"32 bits, sliced": BinaryColumn(padded, offsetsOf[int32](keys, 5)),
		"64 bits, sliced": BinaryColumn(padded, offsetsOf[int64](keys, 5)),
	}
	if len(data) > 0 && !slices.ContainsFunc(keys, func(key []byte) bool { return len(key) != len(keys[0]) }) {
		columns["fixed"] = FixedColumn(data, len(keys[0]))
	}
	return columns
}

func checkColumns(t *testing.T, keys [][]byte, columns map[string]Column, opts ...Option) {
	t.Helper()
	blank := filled(uint64(len(keys)+1), 0.01, nil, opts...)
	empty := func() *Filter { return testkit.Must(blank.Clone()) }
	full, half := empty(), empty()
	full.AddBatch(keys)
	for i := 0; i < len(keys); i += 2 {
		half.Add(keys[i])
	}
	file, want := testkit.Must(full.MarshalBinary()), make([]bool, len(keys))
	count := half.ContainsBatch(keys, want)
	concurrent := testkit.Must(half.Clone()).ToConcurrent()
	view := testkit.Must(View(testkit.Must(half.MarshalBinary()), opts...))
	defer view.Close()

	for layout, column := range columns {
		name := fmt.Sprintf("%s, %d keys of %d bytes in all", layout, len(keys), len(column.keys.Data))
		if column.Len() != len(keys) {
			t.Fatalf("%s: Len() = %d", name, column.Len())
		}
		f, c := empty(), empty().ToConcurrent()
		f.AddColumn(column)
		c.AddColumn(column)
		if !bytes.Equal(testkit.Must(f.MarshalBinary()), file) {
			t.Fatalf("%s: Filter.AddColumn and AddBatch save different bytes", name)
		}
		if !bytes.Equal(testkit.Must(c.MarshalBinary()), file) {
			t.Fatalf("%s: Concurrent.AddColumn and AddBatch save different bytes", name)
		}
		for kind, contains := range map[string]func(Column, []bool) int{
			"Filter": half.ContainsColumn, "Concurrent": concurrent.ContainsColumn, "Mapped": view.ContainsColumn,
		} {
			// Every answer starts wrong, and the spare one must stay.
			got := make([]bool, len(keys)+1)
			for i := range got {
				got[i] = i == len(keys) || !want[i]
			}
			if n := contains(column, got); n != count || !slices.Equal(got[:len(keys)], want) || !got[len(keys)] {
				t.Fatalf("%s: %s.ContainsColumn (%d found) differs from ContainsBatch (%d found)", name, kind, n, count)
			}
		}
	}
}

func checkAsColumns(t *testing.T, keys [][]byte, opts ...Option) {
	t.Helper()
	checkColumns(t, keys, columnsOf(keys, slices.Concat(keys...)), opts...)
}

func TestColumnsMatchBatches(t *testing.T) {
	var everyLength, runs []int
	for length := range 301 {
		everyLength = append(everyLength, length)
	}
	// Keys of 9 to 16 bytes have a loop of their own, which these runs enter and leave at many places.
	for random := rand.New(rand.NewPCG(1, 2)); len(runs) < 2500; {
		runs = append(runs, slices.Repeat([]int{7 + random.IntN(12)}, 1+random.IntN(90))...)
	}
	for name, opts := range columnOptions() {
		t.Run(name, func(t *testing.T) {
			t.Run("every length", func(t *testing.T) { checkAsColumns(t, keysOfLengths(everyLength), opts...) })
			t.Run("every width", func(t *testing.T) {
				for width := range 1 + max(33, testkit.Scaled(300)) {
					checkAsColumns(t, keysOfWidth(width, 35), opts...)
				}
			})
			t.Run("runs", func(t *testing.T) {
				eachKernel(t, func(t *testing.T) { checkAsColumns(t, keysOfLengths(runs), opts...) })
			})
			t.Run("batch sizes", func(t *testing.T) {
				for _, n := range []int{0, 1, 4, 9, fewKeys, fewKeys + 1, keyhash.Lookahead + 1, stageLen + 1, max(1100, testkit.Scaled(4099))} {
					checkAsColumns(t, keysOfLengths(slices.Repeat(everyLength[9:20], n)[:n]), opts...)
					for _, width := range []int{8, 16, 20} {
						checkAsColumns(t, keysOfWidth(width, n), opts...)
					}
				}
			})
		})
	}
	// Concurrent adds 65,536 keys at a time, so it resumes in the middle of this column.
	t.Run("long", func(t *testing.T) {
		keys := keysOfWidth(12, 1<<16+100)
		c := testkit.Must(NewConcurrent(uint64(len(keys)), 0.01))
		c.AddColumn(BinaryColumn(slices.Concat(keys...), offsetsOf[int32](keys, 0)))
		wantAll(t, c, keys)
	})
	t.Run("empty", func(t *testing.T) {
		checkColumns(t, nil, map[string]Column{
			"zero": {}, "no offsets": BinaryColumn[int32](nil, nil), "at the end": BinaryColumn([]byte("ab"), []int64{2}), "fixed": FixedColumn(nil, 8),
		})
	})
}

func TestColumnsStayInTheirBuffer(t *testing.T) {
	area := testkit.Guarded(t, 1<<16)
	for _, side := range []fence{{area, false}, {area, true}} {
		for width := range 35 {
			keys := keysOfWidth(width, 20)
			data := side.bytes(width * len(keys))
			copy(data, slices.Concat(keys...))
			checkColumns(t, keys, columnsOf(keys, data))
		}
	}
}

func TestFixedColumnHasTheKeysOfTheUint64Methods(t *testing.T) {
	integers := testkit.Hashes(1, 100)
	column := FixedColumn(testkit.Must(binary.Append(nil, binary.LittleEndian, integers)), 8)
	for name, opts := range columnOptions() {
		f := filled(100, 0.01, nil, opts...)
		f.AddUint64Batch(integers)
		if n := f.ContainsColumn(column, make([]bool, 100)); n != 100 {
			t.Errorf("%s: found %d of 100 integers", name, n)
		}
	}
}

// refusesColumn checks the panic of an add, and that not even the keys before the fault were added.
func refusesColumn(t *testing.T, message string, column func() Column) {
	t.Helper()
	f := filled(100, 0.01, nil)
	before := testkit.Must(f.MarshalBinary())
	testkit.Panics(t, message, func() { f.AddColumn(column()) })
	if !bytes.Equal(testkit.Must(f.MarshalBinary()), before) {
		t.Errorf("the filter changed before the panic %q", message)
	}
}

func checkBadOffsets[Offset int32 | int64](t *testing.T, lowest, highest Offset) {
	const first, width = 3, 10
	// Each fault returns the offsets that it writes over good ones, and which of them is the first that is bad.
	for name, fault := range map[string]func(before, size Offset) ([]Offset, int){
		"negative":     func(_, _ Offset) ([]Offset, int) { return []Offset{-1}, 0 },
		"lowest":       func(_, _ Offset) ([]Offset, int) { return []Offset{lowest}, 0 },
		"falling":      func(before, _ Offset) ([]Offset, int) { return []Offset{before - 1}, 0 },
		"past the end": func(_, size Offset) ([]Offset, int) { return []Offset{size + 1}, 0 },
		"all past it":  func(_, size Offset) ([]Offset, int) { return slices.Repeat([]Offset{size + 1}, 20), 0 },
		"highest":      func(_, _ Offset) ([]Offset, int) { return slices.Repeat([]Offset{highest}, 20), 0 },
		"high bit":     func(before, _ Offset) ([]Offset, int) { return slices.Repeat([]Offset{highest/2 + 1 + before}, 20), 0 },
		"out and back": func(_, size Offset) ([]Offset, int) { return []Offset{size, size + 1, size}, 1 },
		// In wrapping arithmetic, each of these steps is a rise.
		"overflow": func(_, _ Offset) ([]Offset, int) { return []Offset{highest, lowest / 2}, 0 },
	} {
		t.Run(name, func(t *testing.T) {
			for n := range 15 {
				size := first + width*n
				data := make([]byte, size, 2*size) // the spare capacity is not the column's
				for at := range n + 1 {
					offsets, before := offsetsOf[Offset](keysOfWidth(width, n), first), Offset(0)
					if at > 0 {
						before = offsets[at-1]
					}
					bad, culprit := fault(before, Offset(size))
					if copy(offsets[at:], bad) <= culprit {
						continue
					}
					if culprit > 0 {
						before = bad[culprit-1]
					}
					message := fmt.Sprintf("blocked: offset %d of a column is %d, and must be from %d to the buffer's length, %d", at+culprit, bad[culprit], before, size)
					refusesColumn(t, message, func() Column { return BinaryColumn(data, offsets) })
				}
			}
		})
	}
}

func TestBadColumnsPanic(t *testing.T) {
	t.Run("32 bits", func(t *testing.T) { checkBadOffsets[int32](t, math.MinInt32, math.MaxInt32) })
	t.Run("64 bits", func(t *testing.T) { checkBadOffsets[int64](t, math.MinInt64, math.MaxInt64) })
	t.Run("width", func(t *testing.T) {
		for _, width := range []int{math.MinInt, -8, -1, 0, 5, 16, 25, math.MaxInt} {
			message := fmt.Sprintf("blocked: a column of 24 bytes cannot have keys of the width %d", width)
			refusesColumn(t, message, func() Column { return FixedColumn(make([]byte, 24), width) })
		}
		refusesColumn(t, "the width 0", func() Column { return FixedColumn(nil, 0) })
	})
	t.Run("too few answers", func(t *testing.T) {
		testkit.Panics(t, "length 2, for a batch of 3 keys", func() {
			filled(100, 0.01, nil).ContainsColumn(FixedColumn(make([]byte, 24), 8), make([]bool, 2, 3))
		})
	})
}

// Offsets that change after their check are the caller's fault, but must not lead to a read outside the buffer.
func TestChangedOffsetsStayInTheBuffer(t *testing.T) {
	f, data := filled(100, 0.01, nil), make([]byte, 24)
	for _, changed := range [][]int64{{-12, 0, 12}, {12, 24, 36}, {36, 48, 60}, {0, 12, -1}} {
		t.Run(fmt.Sprint(changed), func(t *testing.T) {
			offsets := []int64{0, 12, 24}
			column := BinaryColumn(data, offsets)
			copy(offsets, changed)
			defer func() {
				if _, ok := recover().(runtime.Error); !ok {
					t.Error("no bounds check stopped the probe")
				}
			}()
			f.ContainsColumn(column, make([]bool, 2))
		})
	}
}

func TestColumnsDoNotAllocate(t *testing.T) {
	for name, opts := range columnOptions() {
		t.Run(name, func(t *testing.T) {
			f, c := filled(1000, 0.01, nil, opts...), filled(1000, 0.01, nil, opts...).ToConcurrent()
			for _, size := range []struct{ width, n int }{{12, 4}, {8, 600}, {12, 600}, {40, 600}} {
				keys := keysOfWidth(size.width, size.n)
				data, narrow, wide := slices.Concat(keys...), offsetsOf[int32](keys, 0), offsetsOf[int64](keys, 0)
				found, selection, bitmap := make([]bool, size.n), make([]uint32, size.n), make([]byte, (size.n+7)/8)
				if n := testing.AllocsPerRun(2, func() {
					for _, column := range [...]Column{BinaryColumn(data, narrow), BinaryColumn(data, wide), FixedColumn(data, size.width)} {
						f.AddColumn(column)
						c.AddColumn(column)
						f.ContainsColumn(column, found)
						c.ContainsColumn(column, found)
					}
					selection, bitmap = AppendSelection(selection[:0], found), AppendBitmap(bitmap[:0], found)
				}); n != 0 {
					t.Errorf("%+v: %v allocations", size, n)
				}
			}
		})
	}
}

func TestAppendSelectionAndBitmap(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for n := range 200 {
		found, selection, bitmap := make([]bool, n), []uint32{7, 7}, append([]byte{7, 7}, make([]byte, (n+7)/8)...)
		for i := range found {
			found[i] = random.IntN(4) < n%5
			if found[i] {
				selection = append(selection, uint32(i))
				bitmap[2+i/8] |= 1 << (i % 8)
			}
		}
		// Each dst starts with two elements to keep. Its spare room is dirty: none, too little, or enough.
		for _, room := range []int{0, n / 16, n} {
			if got := AppendSelection(slices.Repeat([]uint32{7}, 2+room)[:2:2+room], found); !slices.Equal(got, selection) {
				t.Fatalf("AppendSelection(%v) = %v, want %v", found, got, selection)
			}
			if got := AppendBitmap(bytes.Repeat([]byte{7}, 2+room)[:2:2+room], found); !bytes.Equal(got, bitmap) {
				t.Fatalf("AppendBitmap(%v) = %x, want %x", found, got, bitmap)
			}
		}
	}
}

func TestAppendSelectionRefusesIndexesPast32Bits(t *testing.T) {
	if bits.UintSize == 32 {
		t.Skip("no slice is that long on 32 bits")
	}
	// The length alone is refused, so the slice needs no memory.
	tooMany := uint64(1<<32 + 1)
	header := struct {
		data             *bool
		length, capacity int
	}{new(bool), int(tooMany), int(tooMany)}
	testkit.Panics(t, "cannot cover 4294967297 answers", func() { AppendSelection(nil, *(*[]bool)(unsafe.Pointer(&header))) })
}
