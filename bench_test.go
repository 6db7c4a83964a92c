package blocked

import (
	"fmt"
	"math/bits"
	"testing"

	"github.com/blocked/blocked/internal/cpu"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/testkit"
)

const benchKeys = 1 << 14

// BenchmarkKernels times each kernel in cache, at 1%, with half of the probes present.
func BenchmarkKernels(b *testing.B) {
	defer func(was bool) { cpu.UseSIMD = was }(cpu.UseSIMD)
	hashes, found := testkit.Hashes(1, benchKeys), make([]bool, benchKeys)
	keys := make([][]byte, benchKeys)
	for i, h := range hashes {
		keys[i] = fmt.Appendf(nil, "%016x", h)
	}
	for _, cpu.UseSIMD = range kernels() {
		f, scratch := testkit.Must(New(100_000, 0.01)), testkit.Must(New(100_000, 0.01))
		f.AddHashBatch(testkit.Hashes(2, 100_000-benchKeys))
		for i, h := range hashes {
			if h&(1<<40) != 0 {
				f.AddHash(h)
				f.Add(keys[i])
			}
		}
		run := func(name string, pass func()) {
			b.Run(name+"/"+Kernel(), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					pass()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/benchKeys, "ns/key")
			})
		}
		run("ContainsHashBatch", func() { f.ContainsHashBatch(hashes, found) })
		run("ContainsBatch", func() { f.ContainsBatch(keys, found) })
		run("ContainsUint64Batch", func() { f.ContainsUint64Batch(hashes, found) })
		run("ContainsHash", func() {
			for i, h := range hashes {
				found[i] = f.ContainsHash(h)
			}
		})
		run("Contains", func() {
			for i, key := range keys {
				found[i] = f.Contains(key)
			}
		})
		run("AddHashBatch", func() { scratch.AddHashBatch(hashes) })
		run("Add", func() {
			for _, key := range keys {
				scratch.Add(key)
			}
		})
	}
}

// BenchmarkOpen shows that neither time nor heap grows with the file.
func BenchmarkOpen(b *testing.B) {
	for _, size := range []uint64{1 << 10, 1 << 20, 1 << 30, 1 << 38} {
		if bits.Len64(size) >= bits.UintSize {
			continue
		}
		b.Run(mem.Size(size), func(b *testing.B) {
			file, _ := sparseFile(b, size/blockBytes)
			b.ReportAllocs()
			for b.Loop() {
				if err := testkit.Must(Open(file.Name())).Close(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkNew(b *testing.B) {
	for _, rate := range []float64{0.01, 1e-6} {
		b.Run(fmt.Sprint(rate), func(b *testing.B) {
			for b.Loop() {
				testkit.Must(New(10_000, rate))
			}
		})
	}
}
