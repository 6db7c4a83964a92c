//go:build !linux

package paging

// These systems get no advice, and so have no Pager.

func adviseRandom([]byte) bool { return false }
func adviseNeeded([]byte)      {}
func adviseSweep([]byte, bool) {}
func endSweep([]byte, bool)    {}
func majorFaults() int64       { return 0 }
