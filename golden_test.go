package blocked

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

// Each golden file holds Key0 to Key199. Releases wrote these files: never write them again.
var goldenFiles = []struct {
	name   string
	rate   float64
	opts   []Option
	absent int // how many of Absent0 to Absent19999 it reports present
}{
	{"v1/plain.blk", 0.01, nil, 47},
	{"v1/two-layers.blk", 1e-4, []Option{WithSeed(42), WithIgnoreCase(), WithMetadata(map[string]string{"name": "golden", "é": ""})}, 0},
	{"v1/three-blocks.blk", 0.01, []Option{WithBlocksPerKey(3)}, 160},
	{"v1/secret.blk", 0.01, []Option{WithSecret(goldenSecret), WithSeed(7)}, 58},
}

func TestGoldenFiles(t *testing.T) {
	keys, absent := testkit.Keys("Key", 200), testkit.Keys("Absent", 20000)
	eachKernel(t, func(t *testing.T) {
		for _, golden := range goldenFiles {
			data := testkit.Must(os.ReadFile(filepath.Join("testdata", golden.name)))
			m := testkit.Must(Open(filepath.Join("testdata", golden.name), filled(0, 0.5, nil, golden.opts...).hasher.SecretOption()))
			defer m.Close()
			wantAll(t, m, keys)
			if got := m.ContainsBatch(absent, make([]bool, len(absent))); got != golden.absent || m.Verify() != nil {
				t.Errorf("%s: %d false positives, want %d; Verify: %v", golden.name, got, golden.absent, m.Verify())
			}
			if !bytes.Equal(testkit.Must(filled(200, golden.rate, keys, golden.opts...).MarshalBinary()), data) {
				t.Errorf("%s: the same keys and options now give other bytes", golden.name)
			}
		}
	})
}
