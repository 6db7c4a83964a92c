//go:build !(amd64 || arm64) || purego || race

package cpu

// SIMDName is empty, because this build has no assembly kernel.
const SIMDName = ""

// HasSIMD reports whether this build and CPU can run the assembly kernel.
func HasSIMD() bool { return false }
