//go:build !purego && !race

package blocked

import "github.com/klauspost/cpuid/v2"

const simdName = "avx2"

// cpuHasKernel checks each extension that the kernel uses: BMI1 for ANDN, and BMI2 for MULX.
func cpuHasKernel() bool { return cpuid.CPU.Supports(cpuid.AVX, cpuid.AVX2, cpuid.BMI1, cpuid.BMI2) }
