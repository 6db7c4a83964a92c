package unpack

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
)

// members reads a gzip stream one member at a time. Left to itself, the library
// takes a cut inside a later header for the end, and refuses the zeros that pad a tape's block.
type members struct {
	src    *bufio.Reader
	member gzip.Reader
	inside bool
	err    error
}

func newMembers(src io.Reader) (*members, error) {
	m := &members{src: bufio.NewReader(src), inside: true}
	return m, m.next()
}

func (m *members) Read(p []byte) (n int, _ error) {
	for n == 0 && len(p) > 0 && m.err == nil {
		if !m.inside {
			m.inside, m.err = true, m.next()
			continue
		}
		n, m.err = m.member.Read(p)
		if m.err == io.EOF { //nolint:errorlint // a reader ends with io.EOF itself
			m.inside, m.err = false, nil
		}
	}
	return n, m.err
}

// next starts the next member. It returns io.EOF if only zeros are left.
func (m *members) next() error {
	for first := byte(0); first == 0; {
		var err error
		first, err = m.src.ReadByte()
		if err != nil {
			return err
		}
	}
	if err := m.src.UnreadByte(); err != nil {
		return err
	}
	err := m.member.Reset(m.src)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	m.member.Multistream(false)
	return err
}
