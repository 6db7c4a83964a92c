//go:build !unix

package blocked

import (
	"testing"

	"github.com/blocked/blocked/internal/mem"
)

func guarded(t *testing.T, size int) []byte {
	t.Log("no guard pages on this platform")
	return mem.Aligned(size)
}
