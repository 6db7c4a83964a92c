package model

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"
)

// The table must match a direct simulation of the layout with ideal hashing.
func TestPassMatchesSimulation(t *testing.T) {
	simulate(t, 6)
	simulate(t, 4)
}

func simulate(t *testing.T, laneLog int) {
	laneBits := 1 << laneLog
	random := rand.New(rand.NewPCG(1, 2))
	trials := 4000
	if testing.Short() {
		trials = 400
	}
	for k := 1; k <= MaxK; k++ {
		load := 350 * laneBits / 64 / k
		var sum, square float64
		for range trials {
			var block [lanes]uint64
			for range load {
				first := random.IntN(lanes)
				for j := range k {
					block[(first+j)%lanes] |= 1 << random.IntN(laneBits)
				}
			}
			var pass float64
			for first := range lanes {
				chance := 1.0 / lanes
				for j := range k {
					chance *= float64(bits.OnesCount64(block[(first+j)%lanes])) / float64(laneBits)
				}
				pass += chance
			}
			sum, square = sum+pass, square+pass*pass
		}
		n := float64(trials)
		mean := sum / n
		if got := passTable(k, laneLog)[load]; math.Abs(got-mean) > 4*math.Sqrt((square/n-mean*mean)/n) {
			t.Errorf("k %d, load %d: the table has %g, the simulation %g", k, load, got, mean)
		}
	}
}

// With k = 8 each lane gets one bit from each key, which has a simple closed form.
func TestPassSurvivesCancellation(t *testing.T) {
	for load, got := range passTable(8, 6) {
		if want := math.Pow(1-math.Pow(63.0/64, float64(load)), 8); math.Abs(got-want) > 1e-12 {
			t.Errorf("load %d: got %g, want %g", load, got, want)
		}
	}
	for k := 1; k <= MaxK; k++ {
		for _, table := range [][]float64{passTable(k, 6), passTable(k, 4)} {
			for load := 1; load < len(table); load++ {
				if table[load] < table[load-1]-1e-12 {
					t.Errorf("k %d: the chance falls from %g to %g at load %d", k, table[load-1], table[load], load)
				}
			}
		}
	}
}

func TestSmallestIsSmallest(t *testing.T) {
	for _, rate := range []float64{0.5, 0.1, 0.01, 1e-3, 1e-5, 1e-7} {
		for _, keys := range []uint64{200, 5000, 1e6, 1e10} {
			shape, ok := Shape{BlocksPerKey: 1}.Smallest(keys, rate)
			if !ok || shape.Rate(keys) > rate || RoundUp(shape.Blocks) != shape.Blocks {
				t.Fatalf("%d keys at %g: %+v", keys, rate, shape)
			}
			for k := 1; k <= MaxK && shape.Blocks > 1; k++ {
				if less := (Shape{RoundDown(shape.Blocks - 1), k, 1, false}); less.Rate(keys) <= rate {
					t.Errorf("%d keys at %g: got %+v, but %+v will do", keys, rate, shape, less)
				}
			}
		}
	}
}

func TestSearchBlocksFindsEachRoundCount(t *testing.T) {
	for need := uint64(1); need <= MaxBlocks; need += need/50 + 1 {
		got := SearchBlocks(MaxBlocks, func(blocks uint64) bool { return blocks >= need })
		if got != RoundUp(need) || float64(got) > 1.002*float64(need) {
			t.Fatalf("got %d for %d", got, need)
		}
	}
	if got := SearchBlocks(100, func(blocks uint64) bool { return blocks > 100 }); got != 0 {
		t.Errorf("got %d, past the limit", got)
	}
}
