// Package keylist reads lists of keys.
package keylist

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

const (
	// MaxLine is the longest line in bytes, not counting its ending.
	MaxLine = 16 << 20

	bufferSize = 64 << 10
	batchSize  = 1024
)

// ErrLineTooLong reports a line past [MaxLine].
var ErrLineTooLong = errors.New("line is longer than the limit of 16 MiB")

// Batch is a run of keys. Its slices are valid until the next call of [Reader.Next].
type Batch struct {
	Keys [][]byte
	// Lines[i] is the line that Keys[i] came from, with its ending if it had one.
	Lines [][]byte
}

// Reader reads one key a line. A line ends with LF, CRLF or the input; empty ones are skipped.
type Reader struct {
	source  io.Reader
	name    string
	maxLine int

	buffer   []byte
	unread   []byte // the part of buffer that is not yet split into lines
	searched int    // how much of unread is known to hold no LF
	err      error  // what to report once unread is used up

	batch        Batch
	lines, empty uint64
}

// NewReader returns a Reader whose errors call the source by name.
func NewReader(source io.Reader, name string) *Reader {
	return &Reader{source: source, name: name, maxLine: MaxLine, buffer: make([]byte, bufferSize)}
}

// Empty returns how many empty lines were skipped so far.
func (r *Reader) Empty() uint64 { return r.empty }

// Next returns at least one key, or an error, which is io.EOF at the end.
// It never waits for input while it has a key, so a slow pipe gets prompt answers.
func (r *Reader) Next() (Batch, error) {
	r.batch = Batch{Keys: r.batch.Keys[:0], Lines: r.batch.Lines[:0]}
	for {
		r.split()
		if len(r.batch.Keys) > 0 {
			return r.batch, nil
		}
		if r.err != nil {
			return Batch{}, r.err
		}
		r.fill()
	}
}

// split moves whole lines from the buffer to the batch.
func (r *Reader) split() {
	for len(r.unread) > 0 && len(r.batch.Keys) < batchSize {
		line, whole := r.unread, errors.Is(r.err, io.EOF)
		if i := bytes.IndexByte(r.unread[r.searched:], '\n'); i >= 0 {
			line, whole = r.unread[:r.searched+i+1], true
		}
		key := trimLast(trimLast(line, '\n'), '\r')
		if len(key) > r.maxLine {
			r.fail(ErrLineTooLong)
			return
		}
		if !whole {
			r.searched = len(line)
			return
		}
		r.unread, r.searched = r.unread[len(line):], 0
		r.lines++
		if len(key) == 0 {
			r.empty++
			continue
		}
		r.batch.Keys = append(r.batch.Keys, key)
		r.batch.Lines = append(r.batch.Lines, line)
	}
}

// fill reads once, after the unfinished line.
func (r *Reader) fill() {
	kept := len(r.unread)
	if kept == len(r.buffer) {
		r.buffer = make([]byte, min(2*kept, r.maxLine+len("\r\n")))
	}
	// A long line that arrives in small pieces is already in place.
	if kept > 0 && &r.unread[0] != &r.buffer[0] {
		copy(r.buffer, r.unread)
	}
	n, err := r.source.Read(r.buffer[kept:])
	r.unread = r.buffer[:kept+n]
	if errors.Is(err, io.EOF) {
		r.err = io.EOF
	} else if err != nil {
		r.fail(err)
	}
}

func (r *Reader) fail(cause error) {
	r.unread = nil
	r.err = fmt.Errorf("%s:%d: %w", r.name, r.lines+1, cause)
}

func trimLast(b []byte, last byte) []byte {
	if n := len(b); n > 0 && b[n-1] == last {
		return b[:n-1]
	}
	return b
}
