//go:build unix

package mem

import "golang.org/x/sys/unix"

// Scratch returns size bytes outside the Go heap, and a function that
// hands them back to the system at once.
func Scratch(size int) (buf []byte, release func(), err error) {
	buf, err = unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, nil, err
	}
	// Unmapping a whole mapping cannot fail.
	return buf, func() { _ = unix.Munmap(buf) }, nil
}
