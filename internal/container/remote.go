package container

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/option"
)

// firstRead takes in the header and all but unusually long metadata, which costs a second read.
const firstRead = 4 << 10

// Locate checks the header of the container that fills src. It returns the filter without its payload, and where that starts.
func (k *Codec[C]) Locate(src io.ReaderAt, size int64, opts []option.Option) (c C, payloadAt int64, err error) {
	v, err := option.Parse(opts, option.Hashing|k.Options)
	switch {
	case err != nil:
		return c, 0, err
	case src == nil:
		return c, 0, fmt.Errorf("%w: the reader is nil", errs.ErrInvalid)
	case size < 0:
		return c, 0, fmt.Errorf("%w: the size must not be negative; got %d", errs.ErrInvalid, size)
	}
	whole := wholeReads{src: src}
	r := Reader{src: bufio.NewReaderSize(io.NewSectionReader(&whole, 0, size), firstRead)}
	err = r.expect(k.Kind, size, true)
	if whole.failure != nil {
		err = whole.failure
	}
	if err != nil {
		return c, 0, err
	}
	c, err = k.describe(&r.Header, &v)
	return c, int64(r.consumed), err
}

// wholeReads keeps a read's failure, which the header's parser could take for the end of the file.
type wholeReads struct {
	src     io.ReaderAt
	failure error
}

func (w *wholeReads) ReadAt(p []byte, offset int64) (int, error) {
	if err := ReadFullAt(w.src, p, offset); err != nil {
		w.failure = err
		return 0, err
	}
	return len(p), nil
}

// ReadFullAt fills p by one read. Its error never matches io.EOF, which callers take for a clean end.
func ReadFullAt(src io.ReaderAt, p []byte, offset int64) error {
	n, err := src.ReadAt(p, offset)
	switch {
	case err == nil || err == io.EOF: //nolint:errorlint // a wrapped one is a failure, such as a dropped connection
		if n == len(p) {
			return nil
		}
		return fmt.Errorf("%w: a read at offset %d gave %d bytes of %d: %w", errs.ErrTruncated, offset, n, len(p), io.ErrUnexpectedEOF)
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%w: reading %d bytes at offset %d: %s: %w", errs.ErrTruncated, len(p), offset, err.Error(), io.ErrUnexpectedEOF)
	}
	return fmt.Errorf("blocked: reading %d bytes at offset %d: %w", len(p), offset, err)
}
