package keylist

import (
	"bytes"

	"github.com/blocked/blocked/internal/keytext"
)

// endings says what ends a line.
type endings uint8

const (
	anyEnding  endings = iota // LF, CRLF or CR
	lfEnding                  // LF or CRLF; any other CR is content
	zeroEnding                // a zero byte; all else is content, a byte-order mark too
	// openEnding becomes lfEnding at the first LF, and anyEnding if no line of the longest allowed has one.
	openEnding
)

// last returns the byte that is put after a line that has no ending.
func (e endings) last() byte {
	if e == zeroEnding {
		return 0
	}
	return '\n'
}

const bom = keytext.BOM

// splitter yields the lines of a chunk.
type splitter struct {
	text    []byte
	at      int
	cr, lf  int // where the next of each is, or len(text); stale once it is before at
	endings endings
}

func newSplitter(text []byte, e endings) splitter {
	if e == anyEnding {
		return splitter{text: text, cr: -1, lf: -1}
	}
	return splitter{text: text, endings: e}
}

func (s *splitter) more() bool { return s.at < len(s.text) }

// next returns a line without any byte-order mark, once with its ending and once without.
func (s *splitter) next() (whole, line []byte) {
	start, end := s.at, 0
	switch s.endings {
	case anyEnding:
		if s.lf < s.at {
			s.lf = s.find('\n')
		}
		if s.cr < s.at {
			s.cr = s.find('\r')
		}
		end = min(s.cr, s.lf)
		s.at = end + 1
		if s.cr+1 == s.lf {
			s.at++
		}
	case zeroEnding:
		end = s.find(0)
		s.at = min(end+1, len(s.text))
		return s.text[start:s.at], s.text[start:end]
	default:
		end = s.find('\n')
		s.at = end + 1
		if end > start && s.text[end-1] == '\r' {
			end--
		}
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
