package limit

//go:noescape
func prefetch(data []byte, hashes []uint64)

//go:noescape
func run(data []byte, hashes, ahead []uint64) uint64
