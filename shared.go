package blocked

// Access to the blocks of a blockArray that goroutines share.
//
// A writer holds a lock: see regions.go. Probes and saves hold none, so every read and write in Go
// is atomic too. The SIMD kernels read and write the blocks as they are: an add only sets bits,
// so a read that is torn between words still sees all the bits of each add that had finished.

import (
	"encoding/binary"
	"sync/atomic"
	"unsafe"

	"github.com/blocked/blocked/internal/mem"
)

// byteSwap, XORed into a bit's number in a little-endian word, gives its number in this host's word.
var byteSwap = uint(binary.NativeEndian.Uint32([]byte{0, 0, 0, 24}) & 0xff)

// insertShared is insertGeneric for a shared array.
func insertShared(t *blockArray, hash uint64) {
	b, x := t.block(hash), uint32(hash)
	for j := range uint(t.k) {
		offset, bit := step(x, j)
		atomic.OrUint32((*uint32)(unsafe.Pointer(&b[offset])), 1<<((bit^byteSwap)%32))
	}
}

// copyShared fills dst from the start of src.
func copyShared(dst, src []byte) {
	from := mem.Words(src[:len(dst)])
	for i := range from {
		binary.NativeEndian.PutUint64(dst[8*i:], atomic.LoadUint64(&from[i]))
	}
}

// orShared ORs src into the start of dst.
func orShared(dst, src []byte) {
	into := mem.Words(dst[:len(src)])
	for i := range into {
		atomic.OrUint64(&into[i], binary.NativeEndian.Uint64(src[8*i:]))
	}
}

// andShared ANDs src into the start of dst.
func andShared(dst, src []byte) {
	into := mem.Words(dst[:len(src)])
	for i := range into {
		atomic.AndUint64(&into[i], binary.NativeEndian.Uint64(src[8*i:]))
	}
}

func clearShared(dst, _ []byte) {
	into := mem.Words(dst)
	for i := range into {
		atomic.StoreUint64(&into[i], 0)
	}
}

// runBytes is the most that eachRun hands over at a time.
const runBytes = 1024 * blockBytes

// eachRun calls use with all of t's blocks, in order and with their offset, in runs that do not change meanwhile.
func (t *blockArray) eachRun(use func(at int, run []byte)) {
	t.pager.BeginSweep()
	defer t.endSweep()
	var buf []byte
	for at := 0; at < len(t.live().data); at += runBytes {
		use(at, t.steady(at, &buf))
	}
}

// endSweep also keeps t, and so its memory, alive until it is called.
func (t *blockArray) endSweep() { t.pager.EndSweep() }

// steady returns the run of blocks from offset at. For a shared blockArray that is a copy, in *buf.
func (t *blockArray) steady(at int, buf *[]byte) []byte {
	run := t.data[at:][:min(runBytes, len(t.data)-at)]
	if !t.shared {
		return run
	}
	if *buf == nil {
		*buf = make([]byte, len(run))
	}
	copyShared((*buf)[:len(run)], run)
	return (*buf)[:len(run)]
}
