//go:build !(amd64 || arm64) || purego || race

package counting

func probeRunSIMD(*byte, uint64, uint64, *uint64, *uint64, *bool, int) {
	panic("blocked: this build has no assembly")
}
