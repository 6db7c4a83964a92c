package bloom

import (
	"math"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/classic"
	"github.com/blocked/blocked/internal/dropin"
)

// New returns an empty filter that is as good as a classic one of m bits, of which each key sets k:
// with m × ln 2 / k keys, its false-positive rate is at most 2^−k. An m or k of 0 counts as 1.
// Where no blocked filter has so low a rate, the layout is the classic one.
// It panics if the machine has no memory for the filter.
func New(m uint, k uint) *BloomFilter {
	m, k = max(m, 1), max(k, 1)
	plan, err := planFor(m, k)
	return create(m, k, plan, err)
}

// NewWithEstimates returns an empty filter that holds n keys with a false-positive
// rate of at most fp. It panics as [EstimateParameters] and [New] do.
//
// No blocked filter has a rate near n / 2^64 or below, for it hashes keys to 64 bits. Such an fp
// gives the old library's filter with the old library's rate, which for few keys is far above fp.
func NewWithEstimates(n uint, fp float64) *BloomFilter {
	m, k := EstimateParameters(n, fp)
	m, k = max(m, 1), max(k, 1)
	plan, err := planFor(m, k)
	// Every rate above 50% has k = 1, so there m and k do not tell how many keys will come.
	if err == nil && k == 1 && n > 0 && plan.RateAt(uint64(n)) > fp {
		plan, err = blocked.PlanForRate(uint64(n), fp, blocked.WithAutoBlocksPerKey())
	}
	return create(m, k, plan, err)
}

func create(m, k uint, plan blocked.Plan, planErr error) *BloomFilter {
	if planErr != nil {
		return fromClassic(classic.New(m, k))
	}
	return &BloomFilter{m: m, k: k, fast: orPanic(blocked.NewFromPlan(plan, blocked.WithMetadata(dimensions(m, k))))}
}

// planFor depends on m and k alone, so that New(f.Cap(), f.K()) has the layout of f. It must then serve every
// capacity and rate that give this m and k: m × ln 2 / x keys at 2^−x, for each x from k down to k − 1.
// Filters that were saved must go on merging with new ones, so its results may never change.
func planFor(m, k uint) (blocked.Plan, error) {
	const (
		steps  = 16
		factor = 1.0442737824274138 // 2^(1/steps)
	)
	keysAt := func(step int) uint64 {
		return uint64(math.Ceil(float64(m) * math.Ln2 / (float64(k) - float64(step)/steps)))
	}
	lowest := math.Ldexp(1, -int(min(k, 1000)))
	plan, err := blocked.PlanForRate(keysAt(0), lowest, blocked.WithAutoBlocksPerKey())
	if err != nil || k == 1 {
		return plan, err
	}
	// Each step's most keys are held to its lowest rate, which covers all that lies between.
	for step, rate := 1, lowest; step <= steps; step, rate = step+1, rate*factor {
		for plan.RateAt(keysAt(step)) > rate {
			plan.Blocks += plan.Blocks/256 + 1
		}
	}
	if math.IsNaN(plan.RateAt(0)) {
		return plan, blocked.ErrTooLarge
	}
	return plan, nil
}

// EstimateParameters returns the m and k that the classic formula gives for n keys at the rate p.
// For no keys, both are 0. It panics unless p is above 0 and at most 1, and m fits a uint.
func EstimateParameters(n uint, p float64) (m uint, k uint) { return classic.EstimateParameters(n, p) }

// EstimateFalsePositiveRate measures the rate of New(m, k) with n keys in it, by 100,000 probes.
func EstimateFalsePositiveRate(m, k, n uint) (fpRate float64) {
	f := New(m, k)
	return dropin.MeasureRate(n, f.Add, f.Test)
}
