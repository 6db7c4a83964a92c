package paging

import "golang.org/x/sys/unix"

// Advice that fails only costs time, so most errors are dropped.

func adviseRandom(mapping []byte) bool { return unix.Madvise(mapping, unix.MADV_RANDOM) == nil }

func adviseNeeded(page []byte) { _ = unix.Madvise(page, unix.MADV_WILLNEED) }

func adviseNormal(part []byte) { _ = unix.Madvise(part, unix.MADV_NORMAL) }

func adviseHuge(part []byte) bool { return unix.Madvise(part, unix.MADV_HUGEPAGE) == nil }

func adviseNotHuge(part []byte) { _ = unix.Madvise(part, unix.MADV_NOHUGEPAGE) }

func majorFaults() int64 {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage)
	return int64(usage.Majflt) //nolint:unconvert // 32 bits wide on some targets
}
