//go:build !(linux || darwin || freebsd)

package mem

import "math"

// machineLimit is not known here, so the trial allocation in Check decides alone.
func machineLimit() uint64 { return math.MaxUint64 }
