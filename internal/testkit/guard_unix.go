//go:build unix

package testkit

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// Guarded returns size bytes, a whole number of pages, between two pages that fault on any access.
func Guarded(t *testing.T, size int) []byte {
	page := os.Getpagesize()
	all := Must(unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON))
	t.Cleanup(func() { _ = unix.Munmap(all) })
	area := all[page : page+size : page+size]
	if err := unix.Mprotect(area, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return area
}
