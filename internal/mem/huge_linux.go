package mem

import "golang.org/x/sys/unix"

const hugePage = 2 << 20

// adviseHuge asks for huge pages under the zero bytes b. A random probe then seldom misses the TLB.
// The memory stays part of the Go heap, so the collector counts it and returns it as usual.
func adviseHuge(b []byte) {
	if len(b) < 2*hugePage {
		return
	}
	b = b[-address(b)%hugePage:]
	b = b[:len(b)&^(hugePage-1)]
	if unix.Madvise(b, unix.MADV_HUGEPAGE) == nil {
		// Reused heap is backed by small pages already. Dropped, they come back huge, and still zero.
		_ = unix.Madvise(b, unix.MADV_DONTNEED)
	}
}
