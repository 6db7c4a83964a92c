//go:build !linux

package paging

// These systems get no advice, and so have no Pager.

func adviseRandom([]byte) bool { return false }
func adviseNeeded([]byte)      {}
func adviseNormal([]byte)      {}
func adviseHuge([]byte) bool   { return false }
func adviseNotHuge([]byte)     {}
func majorFaults() int64       { return 0 }
