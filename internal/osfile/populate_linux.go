package osfile

import "golang.org/x/sys/unix"

// populate faults a mapping in with one call, from Linux 5.14 on.
func populate(data []byte) { _ = unix.Madvise(data, unix.MADV_POPULATE_READ) }
