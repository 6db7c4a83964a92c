package mem

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// Scratch returns size bytes outside the Go heap, and a function that
// hands them back to the system at once.
func Scratch(size int) (buf []byte, release func(), err error) {
	addr, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, nil, err
	}
	// Releasing a whole allocation cannot fail.
	return At(addr, size), func() { _ = windows.VirtualFree(addr, 0, windows.MEM_RELEASE) }, nil
}

// At returns the size bytes at addr, which must lie outside the Go heap.
func At(addr uintptr, size int) []byte {
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&addr)), size)
}
