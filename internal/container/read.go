package container

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/mem"
)

// Reader reads one container from a stream, and not a byte past it.
type Reader struct {
	Header
	src       io.Reader
	owner     *mem.Owner // of the payload
	sum       xxh3.Hasher
	consumed  uint64
	headerSum uint64
	sizeKnown bool // the source is known to hold the whole container
}

// Decode is a kind's part in loading. It checks r.Header before it reads the whole payload from r.
type Decode func(r *Reader) error

// Read loads one container of the given kind from src, verified, and returns the bytes consumed.
// When src ends before the first byte, the error is both ErrTruncated and io.EOF.
func Read(src io.Reader, kind Kind, decode Decode) (int64, error) {
	r := Reader{src: src}
	if outer, nested := src.(*Reader); nested {
		r.owner = outer.owner
	}
	err := r.load(kind, remaining(src), false, decode)
	return int64(r.consumed), err
}

// Unmarshal is Read for data that holds one container and nothing else.
func Unmarshal(data []byte, kind Kind, decode Decode) error {
	r := Reader{src: bytes.NewReader(data)}
	return r.load(kind, int64(len(data)), true, decode)
}

// ReadFile is Read for a file that holds one container and nothing else. The file may be a pipe.
func ReadFile(path string, kind Kind, decode Decode) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	r := Reader{src: f}
	return WithPath(path, r.load(kind, remaining(f), true, decode))
}

// Peek returns the header at the start of src, whatever its kind.
func Peek(src io.Reader) (Header, error) {
	r := Reader{src: src}
	err := r.readHeader()
	return r.Header, err
}

// WithPath names the file in an error that names none.
func WithPath(path string, err error) error {
	var named *fs.PathError
	if err == nil || errors.As(err, &named) {
		return err
	}
	return &fs.PathError{Op: "load", Path: path, Err: err}
}

// load reads a container from a source of the given size (or -1), which must end with it if alone is set.
func (r *Reader) load(kind Kind, size int64, alone bool, decode Decode) error {
	if err := r.expect(kind, size, alone); err != nil {
		return err
	}
	total := r.FileSize()
	err := decode(r)
	if err == nil {
		err = r.checkTrailer()
	}
	if endedEarly(err) && !errors.Is(err, errs.ErrTruncated) {
		return fmt.Errorf("%w: %d bytes of %d: %w", errs.ErrTruncated, r.consumed, total, io.ErrUnexpectedEOF)
	}
	if err != nil || !alone {
		return err
	}
	return ExpectEnd(r.src)
}

// ExpectEnd returns an error unless src is at its end. A decompressor checks its own checksum only there.
func ExpectEnd(src io.Reader) error {
	n, err := io.ReadFull(src, make([]byte, 1))
	if n > 0 {
		return Corrupt("more bytes follow the end of the filter")
	}
	if err == io.EOF { //nolint:errorlint // ReadFull returns it bare
		return nil
	}
	return err
}

// endedEarly reports whether a read ran out of input. Inside a container the result
// must not match io.EOF, which callers take for the clean end of a series of filters.
func endedEarly(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// expect reads the header, and holds it against the kind and the source's size.
func (r *Reader) expect(kind Kind, size int64, alone bool) error {
	if err := r.readHeader(); err != nil {
		return err
	}
	// What follows a part of a growing window is no damage, and its kind has a better error for it.
	_, isPart := r.TotalRate()
	switch want := r.FileSize(); {
	case r.Kind != kind:
		return fmt.Errorf("%w: this is a %s filter, not a %s one", errs.ErrKind, r.Kind, kind)
	case size >= 0 && uint64(size) < want:
		return fmt.Errorf("%w: %d bytes of %d: %w", errs.ErrTruncated, size, want, io.ErrUnexpectedEOF)
	case size >= 0 && uint64(size) > want && alone && !isPart:
		return Corrupt("%d bytes follow the end of the filter", uint64(size)-want)
	}
	r.sizeKnown = size >= 0
	return nil
}

func (r *Reader) readHeader() error {
	fixed := make([]byte, headerSize)
	n, err := io.ReadFull(r, fixed)
	switch {
	case n == 0 && errors.Is(err, io.EOF):
		return fmt.Errorf("%w: it is empty: %w", errs.ErrTruncated, io.EOF)
	case err != nil && !endedEarly(err):
		return err
	}
	r.Header, err = decodeFixed(fixed[:n])
	if err != nil {
		return err
	}

	r.headerSum = le.Uint64(fixed[atHeaderSum:])
	length := le.Uint64(fixed[atMetadataLen:])
	area := make([]byte, padded(length))
	if _, err := io.ReadFull(r, area); endedEarly(err) {
		return fmt.Errorf("%w: it ends inside the metadata: %w", errs.ErrTruncated, io.ErrUnexpectedEOF)
	} else if err != nil {
		return err
	}
	if xxh3.Hash(area) != le.Uint64(fixed[atMetadataSum:]) {
		return Corrupt("the metadata's checksum does not match")
	}
	r.Metadata, err = decodeMetadata(area, length)
	return err
}

// Read reads on, adding what it reads to the checksum.
func (r *Reader) Read(p []byte) (int, error) {
	n, err := r.src.Read(p[:min(len(p), ioChunk)])
	_, _ = r.sum.Write(p[:n]) // a hash never fails
	r.consumed += uint64(n)
	return n, err
}

// Payload reads the whole payload into aligned memory.
func (r *Reader) Payload() ([]byte, error) {
	if r.sizeKnown {
		return r.owner.ReadKnown(r, r.PayloadLen)
	}
	return r.owner.ReadClaimed(r, r.PayloadLen)
}

func (r *Reader) checkTrailer() error {
	if r.consumed != r.FileSize()-trailerSize {
		return Corrupt("the payload's parts do not add up to its length")
	}
	sum := r.sum.Sum64()
	trailer := make([]byte, trailerSize)
	if _, err := io.ReadFull(r, trailer); err != nil {
		return err
	}
	return matchSum(sum, trailer)
}

func matchSum(sum uint64, trailer []byte) error {
	if sum != le.Uint64(trailer) {
		return Corrupt("the checksum does not match")
	}
	return nil
}
