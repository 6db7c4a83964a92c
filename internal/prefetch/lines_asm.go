//go:build (amd64 || arm64) && !purego && !race

package prefetch

// lines prefetches to L2, which can wait for more lines at once than L1 can. n is at least 1.
//
//go:noescape
func lines(base *byte, offsets *uint64, n int)
