package counting

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

// internal/kindtest has the tests that all kinds share.

func TestAgainstAMultiset(t *testing.T) {
	for seed := range uint64(testkit.Scaled(60)) {
		random := rand.New(rand.NewPCG(seed, 0))
		// Small pools saturate counters, and low rates put two of a key's in one word.
		pool := testkit.Hashes(seed, 1<<(seed%10))
		f, held := testkit.Must(New(100, []float64{0.3, 0.01, 1e-6}[seed%3])), map[uint64]int{}
		for step := range 3000 {
			switch key := pool[random.IntN(len(pool))]; {
			case step%500 == 0:
				f = testkit.Must(Read(bytes.NewReader(testkit.Must(f.MarshalBinary()))))
			case random.IntN(2) == 0:
				if before := f.ContainsHash(key); f.TestAndAddHash(key) != before {
					t.Fatalf("seed %d: TestAndAdd differs from Contains", seed)
				}
				held[key]++
			case held[key] > 0:
				held[key]--
				if !f.RemoveHash(key) {
					t.Fatalf("seed %d: an added key cannot be removed", seed)
				}
			case !f.ContainsHash(key):
				if before := bytes.Clone(f.data); f.RemoveHash(key) || !bytes.Equal(before, f.data) {
					t.Fatalf("seed %d: removing an absent key changed the filter", seed)
				}
			}
			key := pool[step%len(pool)]
			if n := f.CountHash(key); n < min(held[key], MaxCount) || f.ContainsHash(key) != (n > 0) {
				t.Fatalf("seed %d: a count of %d for %d adds", seed, n, held[key])
			}
		}
	}
}

func TestCountersSaturateAndStay(t *testing.T) {
	for adds := range 40 {
		f := testkit.Must(New(10, 1e-6))
		for range adds {
			f.AddString("a")
		}
		counted := f.CountString("a")
		for range adds {
			f.RemoveString("a")
		}
		if counted != min(adds, MaxCount) || f.CountString("a") != counted/MaxCount*MaxCount {
			t.Errorf("%d adds: a count of %d, and %d after as many removals", adds, counted, f.CountString("a"))
		}
	}
}

func TestSaturatedCountersAreReported(t *testing.T) {
	const n, copies = 2000, 6
	f, keys := testkit.Must(New(n, 0.01)), testkit.Hashes(1, 10*n)
	for at := 0; at < len(keys); at += n {
		for i := range 2 * copies {
			if i >= copies {
				f.AddHashBatch(keys[at:][:n])
			} else if at > 0 {
				f.RemoveHashBatch(keys[at-n:at], make([]bool, n))
			}
		}
		if s := f.Stats(); s.OverCapacity != (s.Rate > 0.01) && (at == 0 || at == 9*n) {
			t.Errorf("after %d keys: %+v", at+n, s)
		}
	}
	if !f.Stats().OverCapacity {
		t.Error("the counters that piled up are not reported")
	}
}

func TestRateAfterTenTurnovers(t *testing.T) {
	n := testkit.Scaled(100_000)
	keys, absent, found := testkit.Hashes(1, 11*n), testkit.Hashes(2, 40*n), make([]bool, 40*n)
	for _, rate := range []float64{0.1, 0.01, 1e-3, 1e-5} {
		f := testkit.Must(New(uint64(n), rate))
		f.AddHashBatch(keys[:n])
		for at := 0; at < 10*n; at += 100 {
			if f.RemoveHashBatch(keys[at:at+100], found) != 100 {
				t.Fatal("an added key is absent")
			}
			f.AddHashBatch(keys[at+n:][:100])
		}
		testkit.CheckRate(t, uint64(f.ContainsHashBatch(absent, found)), uint64(len(absent)), rate)
		if f.RemoveHashBatch(keys[10*n:], found) != n || f.Stats().Fill != 0 || f.Stats().Bytes != testkit.Must(BytesFor(uint64(n), rate)) {
			t.Errorf("with every key removed: %+v", f.Stats())
		}
	}
}
