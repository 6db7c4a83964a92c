package blocked

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

func TestOverCapacity(t *testing.T) {
	for _, capacity := range []int{0, 1, 50, 1000, 20000} {
		for _, rate := range []float64{0.1, 0.01, 1e-6} {
			for seed := range uint64(testkit.Scaled(20)) {
				f := testkit.Must(New(uint64(capacity), rate))
				f.AddHashBatch(testkit.Hashes(seed, capacity))
				if f.Stats().OverCapacity {
					t.Errorf("at capacity: %+v", f.Stats())
				}
				f.AddHashBatch(testkit.Hashes(^seed, 2+5*int(math.Sqrt(float64(capacity)))))
				if !f.Stats().OverCapacity {
					t.Errorf("past capacity: %+v", f.Stats())
				}
			}
		}
	}
}

func TestCanaryIntervalCoversTheRate(t *testing.T) {
	f := testkit.Must(New(5000, 0.01))
	f.AddHashBatch(testkit.Hashes(1, 5000))
	trials, truth := uint64(testkit.Scaled(1000)), f.Stats().Rate
	var misses uint64
	for seed := range trials {
		m := canary(f, 10_000, rand.NewPCG(seed, 7))
		misses += uint64(oneIf(truth < m.Low || truth > m.High))
		if width := m.High - m.Low; m.Rate != float64(m.Hits)/10_000 || width > 0.007 {
			t.Fatalf("%+v", m)
		}
	}
	testkit.CheckRate(t, misses, trials, 0.01)

	if m := Canary(f, 0); m != (Measurement{High: 1}) {
		t.Errorf("no probes: %+v", m)
	}
	f.AddHashBatch(testkit.Hashes(2, 15000))
	if Canary(f, 5001).Low < 0.01 {
		t.Error("an overfull filter passes")
	}
	f.Clear()
	if Canary(f, 1000).Low != 0 || Canary(f, 1000).High < 0.006 {
		t.Errorf("an empty filter: %+v", Canary(f, 1000))
	}
}
