package paging

import "golang.org/x/sys/unix"

// Advice that fails only costs time, so most errors are dropped.

func adviseRandom(mapping []byte) bool { return unix.Madvise(mapping, unix.MADV_RANDOM) == nil }

func adviseNeeded(page []byte) { _ = unix.Madvise(page, unix.MADV_WILLNEED) }

func adviseSweep(mapping []byte, huge bool) {
	_ = unix.Madvise(mapping, unix.MADV_NORMAL)
	if huge {
		_ = unix.Madvise(mapping, unix.MADV_HUGEPAGE)
	}
}

// endSweep takes back the advice for huge pages too: with it, a fault reads 2 MiB even in a random mapping.
func endSweep(mapping []byte, huge bool) {
	if huge {
		_ = unix.Madvise(mapping, unix.MADV_NOHUGEPAGE)
	}
	adviseRandom(mapping)
}

func majorFaults() int64 {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage)
	return int64(usage.Majflt) //nolint:unconvert // 32 bits wide on some targets
}
