//go:build !(amd64 || arm64) || purego || race

package blocked

// This build has no assembly. blockArray.simd is always false, so nothing calls the functions below.

const noKernel = "blocked: no SIMD kernel in this build"

func probeSIMD(*blockArray, uint64) bool                             { panic(noKernel) }
func insertSIMD(*blockArray, uint64)                                 { panic(noKernel) }
func prefetchSIMD(*blockArray, *uint64, int)                         { panic(noKernel) }
func probeRunSIMD(*blockArray, *uint64, *uint64, *bool, int) int     { panic(noKernel) }
func insertRunSIMD(*blockArray, *uint64, *uint64, int)               { panic(noKernel) }
func testAndInsertRunSIMD(*blockArray, *uint64, *uint64, *bool, int) { panic(noKernel) }
func surveySIMD(*laneSums, *byte, int, int)                          { panic(noKernel) }
