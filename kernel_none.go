//go:build !(amd64 || arm64) || purego || race

package blocked

// This build has no assembly. table.simd is always false, so nothing calls the functions below.

const noKernel = "blocked: no SIMD kernel in this build"

func probeSIMD(*table, uint64) bool                         { panic(noKernel) }
func insertSIMD(*table, uint64)                             { panic(noKernel) }
func prefetchSIMD(*table, *uint64, int)                     { panic(noKernel) }
func probeRunSIMD(*table, *uint64, *uint64, *bool, int) int { panic(noKernel) }
func insertRunSIMD(*table, *uint64, *uint64, int)           { panic(noKernel) }
func surveySIMD(*laneSums, *byte, int, int)                 { panic(noKernel) }
