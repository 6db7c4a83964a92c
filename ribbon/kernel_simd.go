//go:build (amd64 || arm64) && !purego && !race

package ribbon

//go:noescape
func paritiesSIMD(first, second *group, low, high uint64) uint8

// probeRunSIMD is layer.probeRun for n hashes. n is at least 1, and ahead may be nil.
//
//go:noescape
func probeRunSIMD(l *layer, hashes, ahead *uint64, n int, limit uint64) (passed, bumped uint64)
