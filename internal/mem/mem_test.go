package mem

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"
	"testing/iotest"

	"github.com/blocked/blocked/internal/errs"
)

func TestAllocIsAlignedAndZero(t *testing.T) {
	for _, size := range []int{1, 8, 63, 64, 65, 600, 4097, checkFrom} {
		b, err := Alloc(uint64(size))
		if err != nil || address(b)%Line != 0 || cap(b) != size || bytes.Count(b, []byte{0}) != size {
			t.Errorf("size %d: address %#x, capacity %d, error %v", size, address(b), cap(b), err)
		}
	}
}

func TestTooLargeIsAnError(t *testing.T) {
	for _, size := range []uint64{1 << 60, math.MaxInt64, math.MaxUint64} {
		_, allocErr := Alloc(size)
		_, knownErr := Heap.ReadKnown(bytes.NewReader(nil), size)
		_, claimedErr := Heap.ReadClaimed(bytes.NewReader(make([]byte, trustedSize)), size)
		for i, err := range []error{allocErr, knownErr, claimedErr} {
			if !errors.Is(err, errs.ErrTooLarge) {
				t.Errorf("size %d, call %d: got %v", size, i, err)
			}
		}
	}
}

func TestReadClaimed(t *testing.T) {
	data := make([]byte, 4*maxStage+2)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, size := range []int{1, trustedSize, trustedSize + 1, 2*trustedSize + 2, len(data) - 1} {
		src := bytes.NewReader(data)
		got, err := Heap.ReadClaimed(iotest.HalfReader(src), uint64(size))
		if err != nil || !bytes.Equal(got, data[:size]) || address(got)%Line != 0 || src.Len() != len(data)-size {
			t.Errorf("size %d: wrong bytes, alignment or count; error %v", size, err)
		}
		for _, cut := range []int{0, size / 2, size - 1} {
			if _, err := Heap.ReadClaimed(bytes.NewReader(data[:cut]), uint64(size)); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Errorf("%d bytes of %d: got %v", cut, size, err)
			}
		}
	}
}

func TestFalseClaimAllocatesLittle(t *testing.T) {
	const sent = 1 << 20
	src := bytes.NewReader(make([]byte, sent))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Heap.ReadClaimed(src, 64*sent)
	runtime.ReadMemStats(&after)
	if n := after.TotalAlloc - before.TotalAlloc; n > 3*sent || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("allocated %d bytes, error %v", n, err)
	}
}

func TestSize(t *testing.T) {
	for n, want := range map[uint64]string{1023: "1023 B", 1536: "1.5 KiB", 1 << 38: "256.0 GiB", math.MaxUint64: "16.0 EiB"} {
		if got := Size(n); got != want {
			t.Errorf("Size(%d) = %q, want %q", n, got, want)
		}
	}
}
