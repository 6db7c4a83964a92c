package blocked

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

// keyMaker appends key number i to buf. Different numbers give different keys.
type keyMaker func(buf []byte, i uint64) []byte

var keyPatterns = []string{"random", "sequential", "long-prefix", "real"}

func keysLike(t *testing.T, pattern string) keyMaker {
	switch pattern {
	case "random":
		source := rand.NewPCG(1, 2)
		return func(buf []byte, i uint64) []byte {
			source.Seed(i, ^i)
			return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(buf, source.Uint64()), source.Uint64())
		}
	case "sequential":
		return binary.BigEndian.AppendUint64
	case "long-prefix":
		return func(buf []byte, i uint64) []byte {
			return binary.BigEndian.AppendUint64(append(buf, "https://www.example.com/catalogue/items/by-number/view?id="...), i)
		}
	}
	// Words, and once they run out, words with a number after them.
	words := testkit.Lines(t, testkit.Words)
	return func(buf []byte, i uint64) []byte {
		buf = append(buf, words[i%uint64(len(words))]...)
		if round := i / uint64(len(words)); round > 0 {
			buf = strconv.AppendUint(append(buf, ' '), round, 10)
		}
		return buf
	}
}

// inBatches calls use with keys number from to from+n−1.
func inBatches(key keyMaker, from, n uint64, use func(keys [][]byte)) {
	keys, buf := make([][]byte, min(n, 256)), make([]byte, 0, 128*min(n, 256))
	for end := from + n; from < end; from += uint64(len(keys)) {
		keys, buf = keys[:min(uint64(len(keys)), end-from)], buf[:0]
		for i := range keys {
			start := len(buf)
			buf = key(buf, from+uint64(i))
			keys[i] = buf[start:]
		}
		use(keys)
	}
}

// fillAndProbe fills f to its capacity, and counts its hits among further keys.
func fillAndProbe(t *testing.T, f *Filter, key keyMaker, probes uint64) (hits uint64) {
	found, capacity := make([]bool, 256), f.plan.Capacity
	inBatches(key, 0, capacity, f.AddBatch)
	inBatches(key, 0, capacity, func(keys [][]byte) { wantAll(t, f, keys) })
	inBatches(key, capacity, probes, func(keys [][]byte) { hits += uint64(f.ContainsBatch(keys, found)) })
	return hits
}

func TestRateAtCapacity(t *testing.T) {
	for _, pattern := range keyPatterns {
		t.Run(pattern, func(t *testing.T) {
			key := keysLike(t, pattern)
			for rate, probes := range map[float64]int{0.1: 5e5, 0.01: 2e6, 1e-3: 4e6, 1e-4: 1e7} {
				probes := uint64(testkit.Scaled(testkit.Scaled(probes)))
				f := testkit.Must(New(uint64(testkit.Scaled(300_000)), rate))
				testkit.CheckRate(t, fillAndProbe(t, f, key, probes), probes, rate)
			}
		})
	}
}

// One tiny filter can be unlucky, so the test is on the mean over many seeds.
func TestRateOfSmallFilters(t *testing.T) {
	key := keysLike(t, "sequential")
	for _, capacity := range []uint64{1, 2, 5, 13, 23, 33, 52, 100, 105, 300, 1000} {
		for _, rate := range []float64{0.1, 0.01, 1e-3, 1e-4} {
			for perKey := 1; perKey <= 2; perKey++ {
				t.Run(fmt.Sprint(capacity, rate, perKey), func(t *testing.T) {
					filters, probes := testkit.Scaled(200), uint64(min(2000, 4/rate))
					plan := testkit.Must(PlanForRate(capacity, rate, WithBlocksPerKey(perKey)))
					var hits uint64
					var sum, square float64
					for seed := range uint64(filters) {
						f := testkit.Must(NewFromPlan(plan, WithSeed(seed<<32)))
						hits += fillAndProbe(t, f, key, probes)
						exact := f.Stats().Rate
						sum, square = sum+exact, square+exact*exact
					}
					n := float64(filters)
					mean := sum / n
					luck := math.Sqrt(max(0, square/n-mean*mean) / n)
					if mean > rate+4*luck {
						t.Errorf("the bits give a mean rate of %g", mean)
					}
					testkit.CheckRate(t, hits, uint64(filters)*probes, rate+4*luck)
				})
			}
		}
	}
}
