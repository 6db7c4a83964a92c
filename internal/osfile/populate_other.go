//go:build !linux

package osfile

func populate([]byte) {}
