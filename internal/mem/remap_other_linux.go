//go:build !amd64 && !arm64

package mem

import "unsafe"

// mapAnew fails here, since these systems differ in how mmap takes its arguments.
func mapAnew(unsafe.Pointer, int) bool { return false }
