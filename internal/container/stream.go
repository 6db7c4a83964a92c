package container

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/mem"
)

// CountingWriter counts the bytes that W takes, and makes a short write an error.
type CountingWriter struct {
	W io.Writer
	N int64
}

func (c *CountingWriter) Write(p []byte) (int, error) {
	n, err := c.W.Write(p)
	c.N += int64(n)
	if n < len(p) && err == nil {
		err = io.ErrShortWrite
	}
	return n, err
}

// ReadBytes reads size bytes that lie in no container, into aligned memory, and returns how many it consumed.
// size is only a header's claim.
func ReadBytes(r io.Reader, size uint64) (data []byte, n int64, err error) {
	counter := &io.LimitedReader{R: r, N: math.MaxInt64}
	left := remaining(r)
	switch {
	case left < 0:
		data, err = mem.Heap.ReadClaimed(counter, size)
	case uint64(left) < size:
		err = io.ErrUnexpectedEOF
	default:
		data, err = mem.Heap.ReadKnown(counter, size)
	}
	n = math.MaxInt64 - counter.N
	if endedEarly(err) {
		err = fmt.Errorf("%w: %d bytes of %d: %w", errs.ErrTruncated, max(n, left), size, io.ErrUnexpectedEOF)
	}
	return data, n, err
}

type prepended struct {
	io.Reader
	head *bytes.Reader
	rest io.Reader
}

// Prepend puts bytes that were read from r before it again. Unlike io.MultiReader, it does not hide r's length.
func Prepend(head []byte, r io.Reader) io.Reader {
	first := bytes.NewReader(head)
	return prepended{io.MultiReader(first, r), first, r}
}

// remaining returns how many bytes src still holds, or -1 if only reading would tell.
func remaining(src io.Reader) int64 {
	switch src := src.(type) {
	case *bytes.Reader:
		return int64(src.Len())
	case *bytes.Buffer:
		return int64(src.Len())
	case prepended:
		if rest := remaining(src.rest); rest >= 0 {
			return int64(src.head.Len()) + rest
		}
	case *Reader:
		if src.sizeKnown {
			return int64(src.FileSize() - src.consumed)
		}
	case *os.File:
		info, err := src.Stat()
		if err != nil || !info.Mode().IsRegular() {
			return -1
		}
		if offset, err := src.Seek(0, io.SeekCurrent); err == nil {
			return info.Size() - offset
		}
	}
	return -1
}
