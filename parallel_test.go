package blocked

import (
	"runtime"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

func TestParallelBuildEqualsSerial(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	const n = 3*workerShare + 77
	eachKernel(t, func(t *testing.T) {
		for _, c := range []struct {
			capacity     uint64
			perKey, keys int
		}{{n, 1, n}, {n, 3, n}, {0, 1, n}, {n, 1, 100}, {n, 1, 0}} {
			want := testkit.Must(New(c.capacity, 0.01, WithBlocksPerKey(c.perKey)))
			f, keys := testkit.Must(want.Clone()), formsOf(&want.core, testkit.Hashes(1, c.keys))
			want.AddBatch(keys.bytes)
			for form, add := range map[string]func(){
				"bytes":    func() { f.AddBatchParallel(keys.bytes) },
				"strings":  func() { f.AddStringBatchParallel(keys.strings) },
				"integers": func() { f.AddUint64BatchParallel(keys.integers) },
				"hashes":   func() { f.AddHashBatchParallel(keys.hashes) },
			} {
				f.Clear()
				add()
				if !f.Equal(want) {
					t.Errorf("%+v, %s: other bits than the serial build", c, form)
				}
			}
		}
	})
}
