package mem

import "slices"

// Resized returns a slice of length n, in buf's memory if that is enough.
func Resized[T any](buf []T, n int) []T { return slices.Grow(buf[:0], n)[:n] }
