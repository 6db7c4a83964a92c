//go:build !(amd64 || arm64) || purego || race

package ribbon

const noAssembly = "blocked: this build has no assembly"

func paritiesSIMD(*group, *group, uint64, uint64) uint8 { panic(noAssembly) }

func locateRunSIMD(*layer, *uint64, *spot, int, uint64) { panic(noAssembly) }

func probeRunSIMD(*byte, *spot, int, uint64) (passed, bumped uint64) { panic(noAssembly) }
