//go:build !purego && !race

package blocked

const simdName = "neon"

// cpuHasKernel does not ask cpuid, which reports no NEON on Windows: every arm64 target of Go has it.
func cpuHasKernel() bool { return true }
