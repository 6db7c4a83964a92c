//go:build long

package blocked

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

func TestLongLowRates(t *testing.T) {
	for _, c := range []struct {
		rate   float64
		perKey int
		probes uint64
	}{{1e-6, 1, 1e9}, {1e-6, 2, 1e9}, {1e-7, 1, 3e9}} {
		for _, pattern := range keyPatterns {
			t.Run(fmt.Sprint(c.rate, " ", c.perKey, " ", pattern), func(t *testing.T) {
				t.Parallel()
				f := testkit.Must(New(200_000, c.rate, WithBlocksPerKey(c.perKey)))
				testkit.CheckRate(t, fillAndProbe(t, f, keysLike(t, pattern), c.probes), c.probes, c.rate)
			})
		}
	}
}

// Stats.Rate assumes ideal hashing, so the measured rate over it is what the real salts cost.
func TestLongSaltCost(t *testing.T) {
	for rate, probes := range map[float64]uint64{0.01: 1e8, 1e-3: 1e9, 1e-4: 2e9, 1e-5: 4e9, 1e-6: 1e10, 1e-7: 3e10} {
		t.Run(fmt.Sprint(rate), func(t *testing.T) {
			t.Parallel()
			f := testkit.Must(New(100_000, rate))
			f.AddHashBatch(testkit.Hashes(1, 100_000))
			source, hashes, found := rand.NewPCG(2, 0), make([]uint64, 2000), make([]bool, 2000)
			var hits uint64
			for range probes / 2000 {
				for i := range hashes {
					hashes[i] = source.Uint64()
				}
				hits += uint64(f.ContainsHashBatch(hashes, found))
			}
			ideal := f.Stats().Rate
			t.Logf("k %d: %.3f ± %.3f of the rate with ideal hashing", f.k, float64(hits)/float64(probes)/ideal, math.Sqrt(float64(hits))/float64(probes)/ideal)
			testkit.CheckRate(t, hits, probes, rate)
		})
	}
}
