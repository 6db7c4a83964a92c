package saved

import (
	"bytes"
	"io"
	"os"

	"github.com/blocked/blocked/anyfilter"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/dropin"
	"github.com/blocked/blocked/internal/unpack"
)

// Stream is a filter file, compressed or not, of which only the header has been read.
type Stream struct {
	anyfilter.Info
	Compression unpack.Format
	// FromBloom is true if package bloom saved it.
	FromBloom bool

	file     *os.File
	unpacked *unpack.Reader
	content  io.Reader // from its first byte
}

// OpenStream reads the header of the filter at path.
func OpenStream(path string) (*Stream, error) {
	file, err := container.OpenRegular(path)
	if err != nil {
		return nil, err
	}
	s := &Stream{file: file, content: file}
	if err := s.readHeader(); err != nil {
		s.Close()
		return nil, container.WithPath(path, err)
	}
	return s, nil
}

func (s *Stream) readHeader() (err error) {
	magic := make([]byte, unpack.MagicLen)
	n, _ := s.file.ReadAt(magic, 0) // reading the header meets any error again
	s.Compression = unpack.Detect(magic[:n])
	if s.Compression != unpack.None {
		s.unpacked, err = unpack.NewReader(s.file)
		if err != nil {
			return err
		}
		s.content = s.unpacked
	}
	var head bytes.Buffer
	s.Info, err = anyfilter.Peek(io.TeeReader(s.content, &head))
	s.FromBloom = bytes.HasPrefix(head.Bytes(), []byte(dropin.Magic))
	s.content = container.Prepend(head.Bytes(), s.content)
	return err
}

// Growing reports whether a filter of the kind "window" is a growing one.
func (s *Stream) Growing() bool { return s.Metadata[container.MetaTotalRate] != "" }

// Close releases the file.
func (s *Stream) Close() {
	if s.unpacked != nil {
		s.unpacked.Close()
	}
	_ = s.file.Close() // it was only read
}

// Load reads the filter with its kind's Read function, which verifies it. Nothing may follow it.
func Load[F, Option any](s *Stream, read func(io.Reader, ...Option) (F, error), opts ...Option) (F, error) {
	f, err := read(s.content, opts...)
	if err == nil {
		err = container.ExpectEnd(s.content)
	}
	return f, container.WithPath(s.file.Name(), err)
}
