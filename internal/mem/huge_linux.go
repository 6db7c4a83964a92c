package mem

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// adviseHuge asks for huge pages under b, and returns the part that gets them. A random probe then seldom misses the TLB.
func adviseHuge(b []byte) []byte {
	if len(b) < 2*hugePage || !WantsHugePages() {
		return nil
	}
	b = b[-address(b)%hugePage:]
	b = b[:len(b)&^(hugePage-1)]
	if unix.Madvise(b, unix.MADV_HUGEPAGE) != nil {
		return nil
	}
	return b
}

// adviseHugeHeap is adviseHuge for a whole allocation of zeros on the Go heap, which the collector counts and frees as usual.
func adviseHugeHeap(allocation []byte) {
	advised := adviseHuge(allocation)
	if advised == nil {
		return
	}
	// Reused heap is backed by small pages already. Dropped, they come back huge, and still zero.
	dropPages(advised)

	// The advice must end before the heap is used again, which only a finalizer is in time for. No advice
	// restores the default, so the range is mapped anew, as the runtime mapped it.
	offset, length := address(advised)-address(allocation), len(advised)
	runtime.SetFinalizer(&allocation[0], func(first *byte) {
		start := unsafe.Add(unsafe.Pointer(first), offset)
		dropPages(unsafe.Slice((*byte)(start), length))
		if !mapAnew(start, length) {
			_ = unix.Madvise(unsafe.Slice((*byte)(start), length), unix.MADV_NOHUGEPAGE)
		}
	})
}

// dropPages goes piece by piece, since the system holds a lock meanwhile that the Go runtime may need.
func dropPages(b []byte) {
	const piece = 8 * hugePage
	for ; len(b) > 0; b = b[min(len(b), piece):] {
		_ = unix.Madvise(b[:min(len(b), piece)], unix.MADV_DONTNEED)
	}
}
