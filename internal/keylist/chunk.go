package keylist

import (
	"bytes"
	"io"
	"slices"

	"github.com/blocked/blocked/internal/keytext"
)

// chunkSize lets a chunk stay in cache between being read and being parsed.
const chunkSize = 256 << 10

// chunker cuts text into chunks of whole lines.
type chunker struct {
	src    io.Reader
	carry  []byte // read, but not yet handed out
	bareCR bool   // lines end in CR alone, so a CR at the end of a read need not wait for an LF
	err    error
}

// next returns one or more whole lines, in buf's memory, as soon as it has any and at
// least atLeast bytes. The last line of the input need not have an ending.
// With the last lines, if any, comes io.EOF or the error that cut the input short.
func (c *chunker) next(buf []byte, atLeast int) ([]byte, error) {
	buf = append(buf[:0], c.carry...)
	end, searched := 0, 0
	for {
		// One byte is searched again, as it may be a CR whose successor has now come.
		if i := c.lastEnding(buf[searched:]); i > 0 {
			end = searched + i
		}
		searched = max(0, len(buf)-1)
		switch {
		case c.err == io.EOF: //nolint:errorlint // a wrapped EOF is a stream that was cut short
			c.carry = c.carry[:0]
			return buf, io.EOF
		case c.err == nil && len(buf)-end > MaxLine+len(bom)+1:
			c.err = errLineTooLong
		}
		if c.err != nil || end > 0 && end >= atLeast {
			c.carry = append(c.carry[:0], buf[end:]...)
			return buf[:end], c.err
		}
		if cap(buf)-len(buf) < chunkSize/2 {
			buf = slices.Grow(buf, chunkSize)
		}
		var n int
		n, c.err = c.src.Read(buf[len(buf):min(cap(buf), len(buf)+chunkSize)])
		buf = buf[:len(buf)+n]
	}
}

// unread puts back the end of the last chunk.
func (c *chunker) unread(text []byte) { c.carry = slices.Insert(c.carry, 0, text...) }

// lastEnding returns the length of text up to its last certain line ending.
func (c *chunker) lastEnding(text []byte) int {
	afterLF := bytes.LastIndexByte(text, '\n') + 1
	rest := text[afterLF:]
	if first := bytes.IndexByte(rest, '\r'); first >= 0 && first < len(rest)-1 {
		c.bareCR = true
	} else if afterLF > 0 {
		c.bareCR = false
	}
	if !c.bareCR {
		return afterLF
	}
	return afterLF + bytes.LastIndexByte(rest, '\r') + 1
}

const bom = keytext.BOM

// splitter yields the lines of a chunk.
type splitter struct {
	text   []byte
	at     int
	cr, lf int // where the next of each is, or len(text); stale once it is before at
}

func newSplitter(text []byte) splitter { return splitter{text: text, cr: -1, lf: -1} }

func (s *splitter) more() bool { return s.at < len(s.text) }

// next returns a line without any byte-order mark, once with its ending and once without.
func (s *splitter) next() (whole, line []byte) {
	if s.lf < s.at {
		s.lf = s.find('\n')
	}
	if s.cr < s.at {
		s.cr = s.find('\r')
	}
	start, end := s.at, min(s.cr, s.lf)
	s.at = end + 1
	if s.cr+1 == s.lf {
		s.at++
	}
	s.at = min(s.at, len(s.text))
	for end-start >= len(bom) && string(s.text[start:start+len(bom)]) == bom {
		start += len(bom)
	}
	return s.text[start:s.at], s.text[start:end]
}

func (s *splitter) find(c byte) int {
	if i := bytes.IndexByte(s.text[s.at:], c); i >= 0 {
		return s.at + i
	}
	return len(s.text)
}
