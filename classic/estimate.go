package classic

import (
	"fmt"
	"math"

	"github.com/blocked/blocked/internal/dropin"
)

// EstimateParameters returns the m and k that the classic formula gives for n keys at the rate p.
// For no keys, both are 0. It panics unless p is above 0 and at most 1, and m fits a uint.
func EstimateParameters(n uint, p float64) (m uint, k uint) {
	if n == 0 {
		return 0, 0
	}
	// Each step rounds as in bits-and-blooms/bloom: filters merge only if their sizes are equal.
	ln2 := math.Log(2)
	size := math.Ceil(-float64(n) * math.Log(p) / (ln2 * ln2))
	switch {
	case !(p > 0 && p <= 1):
		panic(fmt.Sprintf("blocked: the false-positive rate must be above 0 and at most 1, such as 0.01 for 1%%; got %v", p))
	case size >= math.MaxUint:
		panic(fmt.Sprintf("blocked: %d keys at a rate of %v need %.3g bits, which no uint holds", n, p, size))
	}
	return uint(size), uint(math.Ceil(ln2 * size / float64(n)))
}

// EstimateFalsePositiveRate measures the rate of New(m, k) with n keys in it, by 100,000 probes.
func EstimateFalsePositiveRate(m, k, n uint) (fpRate float64) {
	f := New(m, k)
	return dropin.MeasureRate(n, f.Add, f.Test)
}

// ApproximatedSize estimates the number of distinct keys from the bits that are set (Swamidass and Baldi).
// It is math.MaxUint32 if there are more, or if every bit is set.
func (f *BloomFilter) ApproximatedSize() uint32 {
	set, m := float64(f.set.Count()), float64(f.m)
	if set == 0 {
		return 0
	}
	keys := math.Floor(float64(-m/float64(f.k)*math.Log(1-set/m)) + 0.5)
	if keys < math.MaxUint32 {
		return uint32(keys)
	}
	return math.MaxUint32
}
