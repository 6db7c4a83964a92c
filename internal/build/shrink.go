package build

import (
	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/saved"
)

// Shrink returns the filter at path in 1/divisor of its size. A divisor of 0 stands for the largest that keeps the rate.
func Shrink(path string, divisor uint64) (small *blocked.Filter, by uint64, err error) {
	large, err := saved.OpenBlocked(path)
	if err != nil {
		return nil, 0, err
	}
	defer large.Close()
	err = large.Use(func() (err error) {
		if divisor == 0 {
			divisor = largestDivisor(large.Filter)
		}
		small, err = large.Filter.Shrink(divisor)
		return err
	})
	return small, divisor, err
}

// largestDivisor returns the most that f can shrink by, and keep its rate.
func largestDivisor(f saved.Source) uint64 {
	plan, count := f.Plan(), f.Stats().Count
	count += count/100 + 1 // it is an estimate
	blocks, best := plan.Blocks, uint64(1)
	for d := uint64(1); d*d <= blocks; d++ {
		for _, divisor := range []uint64{d, blocks / d} {
			plan.Blocks = blocks / divisor
			if blocks%d == 0 && divisor > best && plan.RateAt(count) <= plan.TargetRate {
				best = divisor
			}
		}
	}
	return best
}
