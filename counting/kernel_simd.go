//go:build (amd64 || arm64) && !purego && !race

package counting

// probeRunSIMD probes n hashes, and prefetches the blocks of n others. data has size blocks, and n is at least 1.
//
//go:noescape
func probeRunSIMD(data *byte, size, k uint64, hashes, ahead *uint64, found *bool, n int)
