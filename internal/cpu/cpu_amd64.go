//go:build !purego && !race

package cpu

import "github.com/klauspost/cpuid/v2"

// SIMDName names this build's assembly kernel.
const SIMDName = "avx2"

// HasSIMD checks each extension that the kernel uses: BMI1 for ANDN, and BMI2 for MULX.
func HasSIMD() bool { return cpuid.CPU.Supports(cpuid.AVX, cpuid.AVX2, cpuid.BMI1, cpuid.BMI2) }
