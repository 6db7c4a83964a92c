package blocked

import (
	"fmt"
	"math/bits"
)

// Shard returns which of that many filters a key belongs to, from 0 to shards−1, given the key's hash.
// Use it to split a set over several filters or machines. It panics if shards is below 1.
//
// Routing by bits of the hash itself, such as hash%8 or its top bit, crowds a shard's keys into part of
// its filter, and multiplies the rate. Shard's choice is independent of where any kind of filter puts a key.
//
// The result is the same on every machine and in every release. Most keys move if the count changes, but
// shard i of n is exactly the shards i×m to i×m+m−1 of n×m. So to split a shard again, pass the larger count.
func Shard(hash uint64, shards int) int {
	if shards < 1 {
		panic(fmt.Sprintf("blocked: Shard needs at least 1 shard; got %d", shards))
	}
	// The fractions of √3, √5 and √7. No kind may use them to place a key.
	hash = (hash ^ hash>>31) * 0xbb67ae8584caa73b
	hash = (hash ^ hash>>29) * 0x3c6ef372fe94f82b
	hash = (hash ^ hash>>33) * 0xa54ff53a5f1d36f1
	shard, _ := bits.Mul64(hash, uint64(shards))
	return int(shard)
}
