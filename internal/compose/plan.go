// Package compose serves the packages that are built out of the root package's filters.
package compose

import "github.com/blocked/blocked"

// Plan sizes a filter. It takes more blocks per key only where they save over 10% of the space.
// The sizes of saved filters in package bloom rest on this choice, so it may never change.
func Plan(capacity uint64, rate float64) (blocked.Plan, error) {
	best, err := blocked.PlanForRate(capacity, rate)
	// One block per key is within 10% of the classic filter down to this rate.
	if err == nil && rate >= 1e-3 && best.Blocks >= 1024 {
		return best, nil
	}
	for n := 2; n <= 4; n++ {
		plan, planErr := blocked.PlanForRate(capacity, rate, blocked.WithBlocksPerKey(n))
		// If none will do, the last error has the best advice.
		if err != nil || planErr == nil && 10*plan.Blocks < 9*best.Blocks {
			best, err = plan, planErr
		}
	}
	return best, err
}
