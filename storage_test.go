package blocked

import (
	"bytes"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/internal/testkit"
)

func buildTable(bitsPerKey float64, keys [][]byte) []byte {
	b := testkit.Must(NewTableBuilder(bitsPerKey))
	each(keys, b.Add)
	return testkit.Must(b.Finish(nil))
}

func TestTableFindsItsKeysAtAnyAlignment(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		b := testkit.Must(NewTableBuilder(16))
		for shift, n := range []int{0, 1, 4095, 4096, 4097, 3, 20000} {
			keys := testkit.Keys("a key ", n)
			each(keys, func(key []byte) { b.Add(key); b.Add(key) })
			dirty := bytes.Repeat([]byte{0xff}, 1<<16)
			out := testkit.Must(b.Finish(dirty[:shift]))
			filter := out[shift:]
			if !bytes.Equal(filter, buildTable(16, keys)) || bytes.Count(out[:shift], []byte{0xff}) != shift {
				t.Fatalf("%d keys: repeats, an earlier table or the buffer change the filter", n)
			}
			for _, key := range keys {
				if !TableContains(filter, key) || !TableContainsHash(filter, xxh3.Hash(key)) {
					t.Fatalf("%d keys: %s is absent", n, key)
				}
			}
			if n == 0 && TableContains(filter, nil) {
				t.Error("an empty table may contain a key")
			}
		}
	})
}

func TestTableBatchesMatchSingleProbes(t *testing.T) {
	keys := append(testkit.Keys("a key ", 3000), testkit.Keys("a key that is rather longer ", 3000)...)
	filter := append([]byte{0}, buildTable(10, keys[1500:4500])...)[1:]
	hashes, want := make([]uint64, len(keys)), make([]bool, len(keys))
	for i, key := range keys {
		hashes[i], want[i] = xxh3.Hash(key), TableContains(filter, key)
	}
	eachKernel(t, func(t *testing.T) {
		for _, n := range []int{0, 1, 5, 100, 2049, len(keys)} {
			byKey, byHash, count := make([]bool, n), make([]bool, n), 0
			each(want[:n], func(b bool) { count += oneIf(b) })
			allocs := testing.AllocsPerRun(5, func() {
				if TableContainsBatch(filter, keys[:n], byKey) != count || TableContainsHashBatch(filter, hashes[:n], byHash) != count {
					t.Fatalf("%d keys: the count is not %d", n, count)
				}
			})
			if allocs != 0 || !slices.Equal(byKey, want[:n]) || !slices.Equal(byHash, want[:n]) {
				t.Errorf("%d keys: wrong answers, or %v allocations", n, allocs)
			}
		}
	})
	testkit.Panics(t, "result slice", func() { TableContainsBatch(nil, keys, nil) })
}

func TestTableRate(t *testing.T) {
	for bitsPerKey, rate := range map[float64]float64{10: 0.01, 16: 0.001} {
		filter, probes := buildTable(bitsPerKey, testkit.Keys("key", 100_000)), testkit.Hashes(1, testkit.Scaled(1e6))
		hits := 0
		each(probes, func(h uint64) { hits += oneIf(TableContainsHash(filter, h)) })
		testkit.CheckRate(t, uint64(hits), uint64(len(probes)), rate)
	}
	for _, bitsPerKey := range []float64{0, 0.5, 65, math.NaN()} {
		_, err := NewTableBuilder(bitsPerKey)
		wantError(t, err, ErrInvalid, "1 to 64")
	}
}

func TestMalformedTablesAnswerMaybe(t *testing.T) {
	filter := buildTable(64, testkit.Keys("key", 30))
	clear(filter[:len(filter)-tableTrailerLen]) // so a filter that is accepted says no
	bad := [][]byte{nil, append(make([]byte, blockBytes), filter...), make([]byte, len(filter))}
	for n := 1; n < len(filter); n++ {
		bad = append(bad, filter[:n], filter[n:])
	}
	for bit := range 8 * tableTrailerLen {
		flipped := slices.Clone(filter)
		flipped[len(filter)-1-bit/8] ^= 1 << (bit % 8)
		bad = append(bad, flipped)
	}
	if TableContains(filter, nil) || slices.ContainsFunc(bad, func(b []byte) bool { return !TableContains(b, nil) }) {
		t.Error("a malformed filter says no, or the whole one maybe")
	}
	for _, b := range bad {
		found := make([]bool, 4)
		count := TableContainsBatch(b, make([][]byte, 2), found) + TableContainsHashBatch(b, []uint64{1}, found[2:])
		if count != 3 || !slices.Equal(found, []bool{true, true, true, false}) {
			t.Fatalf("batches on a malformed filter give %d, %v", count, found)
		}
	}
}

func TestGoldenTable(t *testing.T) {
	golden, keys := testkit.Must(os.ReadFile("testdata/v1/table.bin")), testkit.Keys("Key", 200)
	if !bytes.Equal(golden, buildTable(10, keys)) || slices.ContainsFunc(keys, func(key []byte) bool { return !TableContains(golden, key) }) {
		t.Error("the minimal form has changed")
	}
}

func FuzzTableContains(f *testing.F) {
	f.Add(buildTable(10, nil), []byte("key"))
	f.Add(buildTable(20, testkit.Keys("key", 100)), []byte("key1"))
	f.Fuzz(func(t *testing.T, filter, key []byte) {
		// Whatever the trailer says, full blocks contain every key.
		full := bytes.Repeat([]byte{0xff}, len(filter))
		copy(full[max(0, len(filter)-tableTrailerLen):], filter[max(0, len(filter)-tableTrailerLen):])
		if TableContainsBatch(filter, [][]byte{key}, make([]bool, 1)) != oneIf(TableContains(filter, key)) {
			t.Error("a batch differs from a single probe")
		}
		if !TableContains(full, key) {
			t.Error("a full filter lacks a key")
		}
	})
}
