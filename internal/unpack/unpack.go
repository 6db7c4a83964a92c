// Package unpack reads gzip and zstd streams, which it knows by their content. It is for the command alone.
package unpack

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// Format is a kind of compression. The zero Format is none.
type Format string

// The formats.
const (
	None Format = ""
	Gzip Format = "gzip"
	Zstd Format = "zstd"
)

const (
	// MagicLen is how many bytes Detect needs.
	MagicLen = 4
	// maxWindow is what the zstd command accepts by default.
	maxWindow = 128 << 20
	maxLayers = 4
	headLen   = 512
)

// Detect returns the format of a stream that starts with head.
func Detect(head []byte) Format {
	format, _ := detect(head)
	return format
}

// detect also reports whether further bytes could change the answer.
func detect(head []byte) (format Format, open bool) {
	const skippable = "\x50\x2a\x4d\x18" // a frame with which pzstd starts
	start := string(head[:min(len(head), MagicLen)])
	if start != "" && start[0]&0xf0 == skippable[0] { // its low four bits are free
		start = skippable[:1] + start[1:]
	}
	for _, m := range []struct {
		magic  string
		format Format
	}{{"\x1f\x8b", Gzip}, {"\x28\xb5\x2f\xfd", Zstd}, {skippable, Zstd}} {
		if strings.HasPrefix(start, m.magic) {
			return m.format, false
		}
		open = open || strings.HasPrefix(m.magic, start)
	}
	return None, open
}

// Reader gives a stream without its compression. One that is cut off ends with an error that matches no kind of EOF.
type Reader struct {
	io.Reader
	decoders []*zstd.Decoder
}

// NewReader unpacks src, which need not be compressed. It waits for no byte that it does not need.
func NewReader(src io.Reader) (*Reader, error) {
	r := &Reader{Reader: src}
	for range maxLayers {
		switch r.sniff() {
		case None:
			return r, nil
		case Gzip:
			m, err := newMembers(r.Reader)
			if err != nil {
				r.Close()
				return nil, Gzip.explain(err)
			}
			r.Reader = named{m, Gzip}
		case Zstd:
			d, err := zstd.NewReader(r.Reader, zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderConcurrency(1))
			if err != nil {
				r.Close()
				return nil, err
			}
			r.Reader, r.decoders = named{d, Zstd}, append(r.decoders, d)
		}
	}
	r.Close()
	return nil, fmt.Errorf("it is compressed %d times over", maxLayers)
}

// Close releases the decoders, but not the source.
func (r *Reader) Close() {
	for _, d := range r.decoders {
		d.Close()
	}
}

// sniff finds the format, and leaves every byte, and any error, to be read.
func (r *Reader) sniff() Format {
	head, rest := make([]byte, 0, headLen), r.Reader
	format, open := None, true
	for open {
		n, err := rest.Read(head[len(head):cap(head)])
		head = head[:len(head)+n]
		format, open = detect(head)
		if err != nil {
			rest, open = failing{err}, false
		}
	}
	r.Reader = io.MultiReader(bytes.NewReader(head), rest)
	return format
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

// named names its format in errors.
type named struct {
	r      io.Reader
	format Format
}

func (c named) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // a reader ends with io.EOF itself
		err = c.format.explain(err)
	}
	return n, err
}

func (f Format) explain(err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fmt.Errorf("the %s stream is cut off", f)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("the zstd stream is damaged, or needs a window past the limit of %d MiB; unpack it with zstd -dc --long=31", maxWindow>>20)
	}
	return fmt.Errorf("the %s stream cannot be read: %w", f, err)
}
