// Package prefetch starts to load memory that a batch is about to use.
package prefetch

import (
	"runtime"

	"github.com/blocked/blocked/internal/cpu"
)

// Cached is the size in bytes up to which a filter stays in L2, and prefetching only costs time.
const Cached = 256 << 10

// At starts to load the byte of data at each offset. It ignores offsets that are out of range.
func At(data []byte, offsets []uint64) {
	switch {
	case len(data) <= Cached || len(offsets) == 0:
	case cpu.UseSIMD:
		lines(&data[0], &offsets[0], len(offsets))
	default:
		// Go has no prefetch. These loads do not depend on each other, so their misses overlap.
		var sum byte
		for _, offset := range offsets {
			if offset < uint64(len(data)) {
				sum += data[offset]
			}
		}
		runtime.KeepAlive(sum)
	}
}

// Addresses is At for places in several buffers. It does nothing where there is no prefetch instruction.
func Addresses(addresses []uint64) {
	if cpu.UseSIMD && len(addresses) > 0 {
		lines(nil, &addresses[0], len(addresses))
	}
}
