//go:build (amd64 || arm64) && !purego && !race

package blocked

// The assembly kernels. Each works on one block per hash, at any alignment.
// Each pointer is to n elements, and n is at least 1. In a run, ahead may be nil,
// and n is a multiple of runUnit, but for testAndInsertRunSIMD.

//go:noescape
func probeSIMD(t *blockArray, hash uint64) bool

//go:noescape
func insertSIMD(t *blockArray, hash uint64)

//go:noescape
func prefetchSIMD(t *blockArray, hashes *uint64, n int)

//go:noescape
func probeRunSIMD(t *blockArray, hashes, ahead *uint64, found *bool, n int) int

//go:noescape
func insertRunSIMD(t *blockArray, hashes, ahead *uint64, n int)

//go:noescape
func testAndInsertRunSIMD(t *blockArray, hashes, ahead *uint64, found *bool, n int)

//go:noescape
func surveySIMD(sums *laneSums, data *byte, n, k int)
