package blocked

import (
	"math"
	"math/rand/v2"
)

// Measurement is a false-positive rate that [Canary] measured.
type Measurement struct {
	Probes uint64 `json:"probes"`
	Hits   uint64 `json:"hits"`
	// Rate is Hits / Probes.
	Rate float64 `json:"rate"`
	// Low and High bound the true rate with 99% confidence (Wilson's interval).
	// A filter misses its target if Low is above it.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// HashProber is any of this module's filters.
type HashProber interface {
	ContainsHashBatch(hashes []uint64, found []bool) int
}

// Canary measures a filter's real false-positive rate. It probes that many fresh random
// hashes, which stand for keys that nobody has added. 1000/rate probes give about ±8%.
func Canary(filter HashProber, probes uint64) Measurement {
	return canary(filter, probes, rand.NewPCG(rand.Uint64(), rand.Uint64()))
}

func canary(filter HashProber, probes uint64, random *rand.PCG) Measurement {
	if probes == 0 {
		return Measurement{High: 1}
	}
	m := Measurement{Probes: probes}
	hashes, found := make([]uint64, maxRun), make([]bool, maxRun)
	for left := probes; left > 0; left -= uint64(len(hashes)) {
		hashes = hashes[:min(left, maxRun)]
		for i := range hashes {
			hashes[i] = random.Uint64()
		}
		m.Hits += uint64(filter.ContainsHashBatch(hashes, found))
	}

	const z = 2.5758 // 99% of a normal distribution lies within this many deviations
	n, hits := float64(probes), float64(m.Hits)
	centre, reach := hits+z*z/2, z*math.Sqrt(hits*(n-hits)/n+z*z/4)
	m.Rate = hits / n
	m.Low, m.High = min(m.Rate, max(0, centre-reach)/(n+z*z)), max(m.Rate, min(1, (centre+reach)/(n+z*z)))
	return m
}
