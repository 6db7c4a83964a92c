package keylist

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"time"
)

// chunkSize lets a chunk stay in cache between being read and being parsed.
const chunkSize = 256 << 10

// chunker cuts text into chunks of whole lines.
type chunker struct {
	src     io.Reader
	endings endings
	carry   []byte // read, but not yet handed out
	bareCR  bool   // lines end in CR alone, so a CR at the end of a read need not wait for an LF
	err     error
}

// next returns one or more whole lines, in buf's memory, as soon as it has any and at
// least atLeast bytes. The last line of the input need not have an ending.
// With the last lines, if any, comes io.EOF or the error that cut the input short.
func (c *chunker) next(buf []byte, atLeast int) ([]byte, error) {
	buf = append(buf[:0], c.carry...)
	end, searched := 0, 0
	for {
		if c.endings == openEnding {
			searched = c.settleEndings(buf, searched)
		}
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

// settleEndings returns how much of buf need not be searched again.
func (c *chunker) settleEndings(buf []byte, searched int) int {
	switch {
	case bytes.IndexByte(buf[searched:], '\n') >= 0:
		c.endings = lfEnding
	case c.err != nil || len(buf) > MaxLine:
		c.endings = anyEnding
		return 0
	}
	return searched
}

// unread puts back the end of the last chunk.
func (c *chunker) unread(text []byte) { c.carry = slices.Insert(c.carry, 0, text...) }

// lastEnding returns the length of text up to its last certain line ending.
func (c *chunker) lastEnding(text []byte) int {
	afterLF := bytes.LastIndexByte(text, c.endings.last()) + 1
	if c.endings != anyEnding {
		return afterLF
	}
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

// peek returns the lines that start in the next size bytes, and leaves them to be read.
// If enough is set and the input is slow, it stops as soon as that is content.
func (c *chunker) peek(size int, enough func(start []byte) bool) (start []byte, whole bool) {
	if enough != nil {
		h := &hurried{src: c.src, deadline: time.After(patience)}
		c.src = h
		defer func() { h.deadline = nil }()
	}
	for atLeast := size; ; atLeast = len(start) + 1 {
		var err error
		start, err = c.next(start, atLeast)
		c.unread(start)
		if errors.Is(err, errStalled) {
			c.err, err = nil, nil
		}
		if len(start) > size { // so that the way in which the bytes arrive changes nothing
			s := newSplitter(start[size-1:], c.endings)
			s.next()
			return start[:size-1+s.at], false
		}
		if err != nil || len(start) == size || enough(start) {
			return start, err != nil
		}
	}
}
