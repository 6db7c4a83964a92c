//go:build !linux

package mem

// Spare is not known here.
func Spare() uint64 { return 0 }
