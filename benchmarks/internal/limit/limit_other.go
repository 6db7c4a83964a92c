//go:build !amd64

package limit

import (
	"encoding/binary"
	"math/bits"
)

// Without assembly there is no prefetch, so on this target the limit is only an upper bound.
func prefetch([]byte, []uint64) {}

func run(data []byte, hashes, _ []uint64) (sum uint64) {
	for _, h := range hashes {
		line, _ := bits.Mul64(h, uint64(len(data)/64))
		sum += binary.LittleEndian.Uint64(data[64*line:])
	}
	return sum
}
