package classic

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"testing"
	"testing/iotest"

	"github.com/blocked/blocked/internal/dropin"
	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/testkit"
)

// The module in ../compat compares this package with the library that it stands in for.

const golden = "../testdata/v1/classic.bin"

func filled(f *BloomFilter, keys [][]byte) *BloomFilter {
	for _, key := range keys {
		f.Add(key)
	}
	return f
}

func TestGoldenFile(t *testing.T) {
	data, keys := testkit.Must(os.ReadFile(golden)), testkit.Keys("Key", 200)
	var f BloomFilter
	if n, err := f.ReadFrom(iotest.OneByteReader(bytes.NewReader(data))); err != nil || n != int64(len(data)) {
		t.Fatal(n, err)
	}
	if f.ContainsBatch(keys, make([]bool, 200)) != 200 || !bytes.Equal(testkit.Must(filled(NewWithEstimates(200, 0.01), keys).MarshalBinary()), data) {
		t.Error("the same keys now give other bits")
	}
	for n := 1; n < len(data); n++ {
		for _, r := range []io.Reader{bytes.NewReader(data[:n]), io.MultiReader(bytes.NewReader(data[:n]))} {
			if _, err := f.ReadFrom(r); !errors.Is(err, io.ErrUnexpectedEOF) || !f.Test(keys[0]) {
				t.Fatalf("cut to %d bytes: %v", n, err)
			}
		}
	}
}

func TestBatchesAgreeWithSingles(t *testing.T) {
	keys := testkit.Keys("key", 3001)
	for _, m := range []uint{1, 64, 9000, 1 << 22} {
		f, found, again := filled(New(m, 5), keys[:1500]), make([]bool, len(keys)), make([]bool, len(keys))
		count, want := f.ContainsBatch(keys, found), 0
		f.ContainsStringBatch(testkit.Strings(keys), again)
		for i, key := range keys {
			if found[i] != f.Test(key) || again[i] != found[i] || i < 1500 && !found[i] {
				t.Fatalf("m = %d: key %d", m, i)
			} else if found[i] {
				want++
			}
		}
		if allocs := testing.AllocsPerRun(3, func() { f.AddString("a").ContainsBatch(keys, found) }); count != want || allocs > 0 {
			t.Errorf("m = %d: a count of %d for %d, and %v allocations", m, count, want, allocs)
		}
	}
}

func TestReductionIsTheRemainder(t *testing.T) {
	for i, size := range testkit.Hashes(1, 1000) {
		m := max(1, uint(size>>(i%64)))
		for _, location := range append(testkit.Hashes(size, 50), 0, uint64(m), uint64(m)-1, math.MaxUint64) {
			if got := assemble(m, 1, nil).bit(location); uint64(got) != location%uint64(m) {
				t.Fatalf("%d mod %d: got %d", location, m, got)
			}
		}
	}
}

func TestBadHeaders(t *testing.T) {
	for name, test := range map[string]struct {
		head [3]uint64
		want error
	}{
		"no m":         {[3]uint64{0, 3, 64}, errs.ErrCorrupt},
		"no k":         {[3]uint64{64, 0, 64}, errs.ErrCorrupt},
		"absurd k":     {[3]uint64{64, 1 << 40, 64}, errs.ErrCorrupt},
		"too few bits": {[3]uint64{1 << 50, 3, 64}, errs.ErrCorrupt},
		"false length": {[3]uint64{64, 3, 1 << 30}, errs.ErrTruncated},
	} {
		data := append(testkit.Must(binary.Append(nil, binary.BigEndian, test.head)), make([]byte, 8)...)
		if err := new(BloomFilter).UnmarshalBinary(data); !errors.Is(err, test.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, text := range []string{`{}`, `[]`, `"AA=="`, `{"m":64,"k":3}`, `{"m":64,"k":3,"b":"?"}`, `{"m":64,"k":3,"b":"AAAAAH8AAAA="}`} {
		if json.Unmarshal([]byte(text), new(BloomFilter)) == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestUnusableArguments(t *testing.T) {
	for _, p := range []float64{0, -1, 1.5, math.NaN()} {
		testkit.Panics(t, "rate must be", func() { NewWithEstimates(10, p) })
	}
	testkit.Panics(t, "no uint holds", func() { NewWithEstimates(math.MaxUint, 0.01) })
	testkit.Panics(t, "no bits", func() { From(nil, 3).AddString("a") })
	testkit.Panics(t, "no bits", func() { new(BloomFilter).AddString("a") })
	if f := NewWithEstimates(0, 0.01); f.TestString("a") || !f.AddString("a").TestString("a") {
		t.Error("a filter for no keys does not work")
	}
	if _, err := New(64, dropin.MaxK+1).MarshalBinary(); !errors.Is(err, errs.ErrInvalid) {
		t.Errorf("saved what cannot be loaded: %v", err)
	}
	var loaded BloomFilter
	short := FromWithM(make([]uint64, 1), 1e4, 3).AddString("a")
	if err := loaded.UnmarshalBinary(testkit.Must(short.MarshalBinary())); err != nil || !loaded.TestString("a") {
		t.Errorf("a filter made from too few words: %v", err)
	}
}
