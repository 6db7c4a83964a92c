package quotient

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/testkit"
)

// holdsExactly compares the slot array with the fingerprints of the hashes.
func holdsExactly(f *Filter, hashes []uint64) bool {
	var want, got []uint64
	for _, hash := range hashes {
		want = append(want, f.fingerprint(hash))
	}
	slices.Sort(want)
	return f.walk(func(fingerprint uint64) { got = append(got, fingerprint) }) && slices.Equal(got, want) &&
		f.ContainsHashBatch(hashes, make([]bool, len(hashes))) == len(hashes) && f.count == uint64(len(hashes))
}

func TestDoublingsUnionsAndRemovals(t *testing.T) {
	for seed := range uint64(testkit.Scaled(200)) {
		random := rand.New(rand.NewPCG(seed, 3))
		capacity, rate := 1+random.Uint64N(300), math.Pow(10, -3-10*random.Float64())
		filters, held := [2]*Filter{testkit.Must(New(capacity, rate)), testkit.Must(New(capacity, rate))}, [2][]uint64{}
		for step := range 24 {
			i := random.IntN(2)
			f := filters[i]
			switch choice := random.IntN(6); {
			case choice < 3:
				hashes := testkit.Hashes(random.Uint64(), random.IntN(int(f.base.Capacity)+1))
				n, _ := f.TryAddHashBatch(hashes)
				held[i] = append(held[i], hashes[:n]...)
			case choice == 3:
				n := len(held[i]) / 3
				f.RemoveHashBatch(held[i][:n], make([]bool, n))
				held[i] = held[i][n:]
			case max(filters[0].base.Capacity, filters[1].base.Capacity) > 16*capacity:
			case choice == 4:
				if c := testkit.Must(f.Double()); c.After.Rate != c.Before.Rate || c.After.Capacity != 2*c.Before.Capacity {
					t.Fatalf("seed %d: %+v", seed, c)
				}
			default:
				other := random.IntN(2)
				testkit.Must(f.Union(filters[other]))
				held[i] = slices.Concat(held[i], held[other])
			}
			if err := f.UnmarshalBinary(testkit.Must(f.MarshalBinary())); err != nil || !holdsExactly(f, held[i]) {
				t.Fatalf("seed %d, step %d: the slot array differs from its keys: %v", seed, step, err)
			}
		}
	}
}

func TestReportedRatesHold(t *testing.T) {
	const capacity = 50_000
	keys, absent := testkit.Hashes(1, 4*capacity), testkit.Hashes(2, testkit.Scaled(2_000_000))
	f, g := testkit.Must(New(capacity, 0.001)), testkit.Must(New(capacity, 0.001))
	check := func(rate float64) {
		testkit.CheckRate(t, uint64(f.ContainsHashBatch(absent, make([]bool, len(absent)))), uint64(len(absent)), rate)
	}
	testkit.Must(f.TryAddHashBatch(keys[:capacity]))
	testkit.Must(g.TryAddHashBatch(keys[capacity : 2*capacity]))
	check(testkit.Must(f.Union(g)).After.Rate)
	change := testkit.Must(f.Double())
	check(change.After.Rate)
	testkit.Must(f.TryAddHashBatch(keys[2*capacity:]))
	check(change.After.TargetRate)
	if change.After.TargetRate > 0.004 {
		t.Errorf("two doublings of 0.001 gave %g", change.After.TargetRate)
	}
}

func TestRefusedResizesChangeNothing(t *testing.T) {
	f := testkit.Must(New(1000, 0.6))
	testkit.Must(f.TryAddHashBatch(testkit.Hashes(1, 1000)))
	before := testkit.Must(f.MarshalBinary())
	if _, err := f.Double(); !errors.Is(err, blocked.ErrFull) {
		t.Errorf("doubling with one bit left: %v", err)
	}
	for g, want := range map[*Filter]error{
		nil: blocked.ErrInvalid, f: blocked.ErrFull, testkit.Must(New(1000, 0.01)): blocked.ErrIncompatible,
		testkit.Must(New(700, 0.6)): blocked.ErrIncompatible, testkit.Must(New(1000, 0.6, blocked.WithSeed(1))): blocked.ErrIncompatible,
	} {
		if _, err := f.Union(g); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	if !bytes.Equal(before, testkit.Must(f.MarshalBinary())) {
		t.Error("it changed")
	}
}

func TestVerifyChecksTheRuns(t *testing.T) {
	f := testkit.Must(New(100, 0.01))
	testkit.Must(f.TryAddHashBatch(testkit.Hashes(1, 100)))
	clear(f.word(atRunEnds))
	if err := testkit.Must(View(testkit.Must(f.MarshalBinary()))).Verify(); !errors.Is(err, blocked.ErrCorrupt) {
		t.Errorf("a broken slot array with a valid checksum: %v", err)
	}
}

func TestTinyFiltersDouble(t *testing.T) {
	f := testkit.Must(New(1, 0.05/8))
	for range 3 {
		if change, err := f.Double(); err != nil || change.After.TargetRate > 0.05 {
			t.Fatal(change, err)
		}
	}
}

func TestCrowdingIsRefused(t *testing.T) {
	for hash, most := range map[uint64]int{0: maxSpill + blockSlots, math.MaxUint64: spareBlocks*blockSlots + 1} {
		if hash == 0 && testing.Short() {
			continue // each add walks a thousand blocks
		}
		f, copies := testkit.Must(New(100_000, 0.01)), slices.Repeat([]uint64{hash}, 70_000)
		if n, err := f.TryAddHashBatch(copies); n != most || !errors.Is(err, errCrowded) || !f.ContainsHash(hash) || f.UnmarshalBinary(testkit.Must(f.MarshalBinary())) != nil {
			t.Errorf("hash %x: %d copies: %v", hash, n, err)
		}
	}
}

func TestSizeAtTenMillionKeys(t *testing.T) {
	for _, rate := range []float64{0.1, 0.01, 0.0039, 0.002, 1e-3, 1e-4, 1e-5, 1e-6} {
		if bits := 8 * float64(testkit.Must(BytesFor(1e7, rate))) / 1e7; bits > 3.5-math.Log2(rate) {
			t.Errorf("at %g: %.2f bits per key", rate, bits)
		}
	}
}

func TestNthBit(t *testing.T) {
	for _, word := range append(testkit.Hashes(1, 1000), math.MaxUint64, 1, 1<<63) {
		for n, rest := uint64(0), word; rest != 0; n, rest = n+1, rest&(rest-1) {
			if got := nthBit(word, n); got != uint64(bits.TrailingZeros64(rest)) {
				t.Fatalf("bit %d of %x: %d", n, word, got)
			}
		}
	}
}

func TestProbesOfWholeRunsEqualASearch(t *testing.T) {
	for seed := range uint64(testkit.Scaled(100)) {
		random := rand.New(rand.NewPCG(seed, 5))
		capacity := 1 + random.Uint64N(2000)
		f, keys := testkit.Must(New(capacity, math.Pow(10, -0.3-float64(seed%12)))), testkit.Hashes(seed, int(3*capacity))
		for range capacity {
			// Repeats make long runs.
			if err := f.TryAddHash(keys[random.Uint64N(1+capacity>>(seed%5))]); err != nil {
				break
			}
		}
		var near []uint64
		for _, key := range keys {
			near = append(near, key, key+math.MaxUint64/f.universe(), key-math.MaxUint64/f.universe())
		}
		found := make([]bool, len(near))
		for _, state := range []string{"sound", "damaged"} {
			f.ContainsHashBatch(near, found)
			for i, hash := range near {
				if state == "sound" && found[i] != f.ContainsHash(hash) {
					t.Fatalf("seed %d: the batch says %t for %x, and a search does not", seed, found[i], hash)
				}
			}
			// A probe of any bytes must stay in range.
			for range len(f.data) / 4 {
				f.data[random.IntN(len(f.data))] = byte(random.Uint32() >> random.UintN(40))
			}
		}
	}
}
