//go:build !unix

package testkit

import (
	"testing"

	"github.com/blocked/blocked/internal/mem"
)

// Guarded returns size bytes. This platform puts no guard pages round them.
func Guarded(t *testing.T, size int) []byte {
	t.Log("no guard pages on this platform")
	return mem.Aligned(size)
}
