//go:build !(amd64 || arm64) || purego || race

package prefetch

func lines(*byte, *uint64, int) { panic("blocked: this build has no assembly") }
