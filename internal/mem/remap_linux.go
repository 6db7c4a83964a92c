//go:build amd64 || arm64

package mem

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// mapAnew puts fresh memory in the place of some pages. unix.MmapPtr would fail the race detector's check of pointers.
func mapAnew(start unsafe.Pointer, length int) bool {
	const noFile = ^uintptr(0)
	_, _, errno := unix.Syscall6(unix.SYS_MMAP, uintptr(start), uintptr(length), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_FIXED, noFile, 0)
	return errno == 0
}
