//go:build !unix

package testkit

import "testing"

// Guarded returns size bytes. This platform puts no guard pages round them.
func Guarded(t *testing.T, size int) []byte {
	t.Log("no guard pages on this platform")
	return make([]byte, size)
}
