// Package mem allocates the memory of filters.
package mem

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/blocked/blocked/internal/errs"
)

// Line is the size and alignment of a cache line, and so of a block.
const Line = 64

// Smaller allocations are not worth the system calls of a check.
const checkFrom = 16 << 20

// heapSlack is what the Go runtime may reserve beyond an allocation: one arena.
const heapSlack = 64 << 20

// Alloc returns size zero bytes on the Go heap, aligned to Line, and on huge pages where they help.
// The runtime kills the process when it cannot get memory, so Alloc first checks that it can.
func Alloc(size uint64) ([]byte, error) {
	if err := Check(size); err != nil {
		return nil, err
	}
	buf := make([]byte, size+Line-1)
	adviseHugeHeap(buf)
	return align(buf), nil
}

// Check returns an error if this process cannot have size bytes more.
func Check(size uint64) error {
	if size < checkFrom {
		return nil
	}
	if size > math.MaxInt-heapSlack {
		return fmt.Errorf("%w: %s is more than this platform can address", errs.ErrTooLarge, Size(size))
	}
	if limit := machineLimit(); size > limit {
		return fmt.Errorf("%w: it needs %s, and this machine has %s of memory", errs.ErrTooLarge, Size(size), Size(limit))
	}
	if err := tryAllocating(int(size) + heapSlack); err != nil {
		return fmt.Errorf("%w: the system refuses %s of memory: %w", errs.ErrTooLarge, Size(size), err)
	}
	return nil
}

// Aligned is Alloc without the check and the huge pages, for sizes that are known to fit.
func Aligned(size int) []byte { return align(make([]byte, size+Line-1)) }

func align(buf []byte) []byte {
	skip, size := int(-address(buf)%Line), len(buf)-(Line-1)
	return buf[skip : skip+size : skip+size]
}

func address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// Size spells a number of bytes for people, in binary units.
func Size(bytes uint64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	value, units := float64(bytes)/1024, "KMGTPE"
	for value >= 1024 {
		value, units = value/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %ciB", value, units[0])
}
