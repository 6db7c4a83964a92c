package blocked

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

func TestStatsFollowTheBits(t *testing.T) {
	const capacity = 20000
	probes := testkit.Hashes(0, testkit.Scaled(1_000_000))
	eachKernel(t, func(t *testing.T) {
		for _, c := range []struct {
			rate         float64
			perKey, keys int
		}{{0.1, 1, capacity}, {0.01, 1, capacity}, {0.01, 1, 3 * capacity}, {1e-4, 1, 2 * capacity}, {1e-6, 1, 3 * capacity}, {0.01, 2, capacity}} {
			f := testkit.Must(New(capacity, c.rate, WithBlocksPerKey(c.perKey)))
			f.AddHashBatch(testkit.Hashes(1, c.keys))
			s := f.Stats()
			if math.Abs(float64(s.Count)-float64(c.keys)) > 4*math.Sqrt(float64(c.keys)) {
				t.Errorf("%+v: counts %d", c, s.Count)
			}
			hits, expected := f.ContainsHashBatch(probes, make([]bool, len(probes))), s.Rate*float64(len(probes))
			if math.Abs(float64(hits)-expected) > 4*math.Sqrt(expected) {
				t.Errorf("%+v: %d hits, and Rate says %.0f", c, hits, expected)
			}
		}
	})
}

func TestStatsAtTheExtremes(t *testing.T) {
	f := testkit.Must(New(100, 0.01))
	if s := f.Stats(); s.Count != 0 || s.Fill != 0 || s.Rate != 0 || s.Saturated || s.Bytes != 64*s.Blocks {
		t.Errorf("empty: %+v", s)
	}
	f.AddString("one")
	if s := f.Stats(); s.Count != 1 {
		t.Errorf("one key: %+v", s)
	}
	f.AddHashBatch(testkit.Hashes(1, 100_000))
	s := f.Stats()
	if _, err := json.Marshal(s); err != nil || !s.Saturated || s.Fill != 1 || s.Rate != 1 || s.Count < 500 || s.Count > 100_000 {
		t.Errorf("saturated: %+v, %v", s, err)
	}
}
