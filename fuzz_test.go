package blocked

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/internal/testkit"
)

// resealed returns data with its header's and its trailer's checksums made right, which a fuzzer could never do.
func resealed(data []byte) []byte {
	data = slices.Clone(data)
	if len(data) >= 136 {
		binary.LittleEndian.PutUint64(data[120:], xxh3.Hash(data[:120]))
		binary.LittleEndian.PutUint64(data[len(data)-8:], xxh3.Hash(data[:len(data)-8]))
	}
	return data
}

// FuzzLoad checks that the readers agree, and that whatever they accept is usable and is saved unchanged.
func FuzzLoad(f *testing.F) {
	for _, golden := range goldenFiles {
		f.Add(testkit.Must(os.ReadFile(filepath.Join("testdata", golden.name))))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		for _, data := range [][]byte{raw, resealed(raw)} {
			var loaded Filter
			err := loaded.UnmarshalBinary(data)
			streamed, streamErr := Read(io.MultiReader(bytes.NewReader(data)))
			view, viewErr := View(data)
			if viewErr == nil {
				view.ContainsBatch([][]byte{nil, raw}, make([]bool, 2))
				view.Stats()
				viewErr = view.Verify()
			}
			if (err == nil) != (viewErr == nil) || err == nil && streamErr != nil {
				t.Fatalf("the readers disagree: %v; %v; %v", err, viewErr, streamErr)
			}
			if err != nil {
				continue
			}
			if !loaded.Equal(view) || !loaded.Equal(streamed) || !bytes.Equal(testkit.Must(loaded.MarshalBinary()), data) {
				t.Fatal("the filter changed in loading")
			}
			loaded.Add(raw)
			if !loaded.Contains(raw) {
				t.Fatal("an added key is absent")
			}
		}
	})
}

// FuzzKeys checks that any arguments give an error or a filter that finds its keys.
func FuzzKeys(f *testing.F) {
	f.Add(uint16(100), 0.01, 1, uint64(0), false, []byte("a,b,,A LONGER KEY"))
	f.Add(uint16(0), 1e-9, 4, uint64(7), true, []byte("\xff,Z"))
	f.Fuzz(func(t *testing.T, capacity uint16, rate float64, perKey int, seed uint64, fold bool, list []byte) {
		opts := []Option{WithBlocksPerKey(perKey), WithSeed(seed)}
		if fold {
			opts = append(opts, WithIgnoreCase())
		}
		filter, err := New(uint64(capacity), rate, opts...)
		if err != nil {
			wantError(t, err, ErrInvalid, "")
			return
		}
		keys := bytes.Split(list, []byte(","))
		each(keys, filter.Add)
		wantAll(t, testkit.Must(View(testkit.Must(filter.MarshalBinary()))), keys)
	})
}
