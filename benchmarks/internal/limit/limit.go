// Package limit is the least that any blocked filter must do: load one cache line for each hash.
package limit

const lookahead = 64

// Load reads one word from the 64-byte line of data that each hash picks, prefetching as the filter does.
func Load(data []byte, hashes []uint64) uint64 {
	if len(hashes) <= lookahead {
		return run(data, hashes, hashes)
	}
	prefetch(data, hashes[:lookahead])
	body, tail := hashes[:len(hashes)-lookahead], hashes[len(hashes)-lookahead:]
	return run(data, body, hashes[lookahead:]) + run(data, tail, tail)
}
