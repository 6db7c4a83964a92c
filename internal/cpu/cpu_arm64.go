//go:build !purego && !race

package cpu

// SIMDName names this build's assembly kernel.
const SIMDName = "neon"

// HasSIMD does not ask cpuid, which reports no NEON on Windows: every arm64 target of Go has it.
func HasSIMD() bool { return true }
