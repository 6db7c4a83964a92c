//go:build (amd64 || arm64) && !purego && !race

package ribbon

//go:noescape
func paritiesSIMD(first, second *group, low, high uint64) uint8

// locateRunSIMD and probeRunSIMD are the methods of layer for n keys. n is at least 1.
//
//go:noescape
func locateRunSIMD(l *layer, hashes *uint64, spots *spot, n int, limit uint64)

//go:noescape
func probeRunSIMD(data *byte, spots *spot, n int, limit uint64) (passed, bumped uint64)
