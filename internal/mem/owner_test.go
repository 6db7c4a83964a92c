package mem

import (
	"bytes"
	"runtime"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

func ownedBytes() int64 {
	owned.Lock()
	defer owned.Unlock()
	return owned.bytes
}

func TestDroppedOwnersDoNotPileUp(t *testing.T) {
	const size, owners = 4 << 20, 300
	var most int64
	for range owners { // they make no garbage that would start a collection
		testkit.Must(NewOwner().Alloc(size))
		runtime.Gosched()
		most = max(most, ownedBytes())
	}
	if most > size*owners*3/4 {
		t.Errorf("%s were held at once", Size(uint64(most)))
	}
}

func TestPiecesCoverEveryByte(t *testing.T) {
	for _, n := range []int{0, 1, Piece, 2*Piece + 1} {
		src, dst := bytes.Repeat([]byte{1}, n), make([]byte, n+1)
		if Copy(dst, src) != n || !bytes.Equal(dst[:n], src) || dst[n] != 0 {
			t.Errorf("a copy of %d bytes differs", n)
		}
		Clear(src)
		if bytes.Count(src, []byte{0}) != n {
			t.Errorf("%d bytes are not cleared", n)
		}
	}
}
