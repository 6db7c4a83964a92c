//go:build !(amd64 || arm64) || purego || race

package ribbon

const noAssembly = "blocked: this build has no assembly"

func paritiesSIMD(*group, *group, uint64, uint64) uint8 { panic(noAssembly) }

func probeRunSIMD(*layer, *uint64, *uint64, int, uint64) (passed, bumped uint64) { panic(noAssembly) }
