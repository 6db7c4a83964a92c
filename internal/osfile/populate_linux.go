package osfile

import "golang.org/x/sys/unix"

// populate faults a mapping in with one call, and reports whether that worked. It needs Linux 5.14.
func populate(data []byte) bool { return unix.Madvise(data, unix.MADV_POPULATE_READ) == nil }
