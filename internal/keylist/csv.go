package keylist

// encoding/csv is not used: it knows no bare CR and no byte-order mark inside a file,
// changes the line endings in quoted cells, and does not give a row's own text.

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/blocked/blocked/internal/keytext"
)

var (
	errOpenQuote  = errors.New("a quoted cell is never closed")
	errAfterQuote = errors.New(`text follows a closing quote; a quote inside a quoted cell is written ""`)
)

// rowReader splits a chunk into rows of cells.
type rowReader struct {
	splitter
	delimiter byte
	cells     [][]byte
	arena     []byte // the cells that were quoted
}

// row reads the next row into r.cells, and returns its text and how many lines it spans.
func (r *rowReader) row() (text []byte, lines int, err error) {
	whole, rest := r.next()
	start := r.at - len(whole)
	r.cells, lines = r.cells[:0], 1
	for {
		if inner, quoted := bytes.CutPrefix(bytes.TrimLeft(rest, " "), []byte(`"`)); quoted {
			from := len(r.arena)
			for closed := false; !closed; {
				rest, closed = r.unquote(inner)
				if closed {
					break
				}
				if !r.more() {
					return nil, lines, errOpenQuote
				}
				r.arena = append(r.arena, whole[len(bytes.TrimRight(whole, "\r\n")):]...)
				whole, inner = r.next()
				lines++
			}
			r.cells = append(r.cells, r.arena[from:])
			rest = bytes.TrimLeft(rest, " ")
			if len(rest) > 0 && rest[0] != r.delimiter {
				return nil, lines, errAfterQuote
			}
		} else {
			end := bytes.IndexByte(rest, r.delimiter)
			if end < 0 {
				end = len(rest)
			}
			r.cells, rest = append(r.cells, rest[:end]), rest[end:]
		}
		if len(rest) == 0 {
			return r.text[start:r.at], lines, nil
		}
		rest = rest[1:]
	}
}

// unquote copies text to the arena up to its closing quote, and returns what follows that.
func (r *rowReader) unquote(text []byte) (rest []byte, closed bool) {
	for {
		before, after, found := bytes.Cut(text, []byte(`"`))
		r.arena = append(r.arena, before...)
		if !found || !bytes.HasPrefix(after, []byte(`"`)) {
			return after, found
		}
		r.arena, text = append(r.arena, '"'), after[1:]
	}
}

func isFilled(cell []byte) bool { return len(bytes.TrimSpace(cell)) > 0 }

func hasLineBreak(key []byte) bool {
	return bytes.IndexByte(key, '\n') >= 0 || bytes.IndexByte(key, '\r') >= 0
}

// parseRows parses a chunk of a table, and returns how much of it is used: a row that is
// still open at its end waits for more, unless the chunk is the last.
func (p *parser) parseRows(chunk []byte, t *layout, last bool) (used int) {
	r := rowReader{splitter: newSplitter(chunk), delimiter: t.delimiter, arena: p.arena}
	p.arena = nil // for digests; the two must not share memory
	for ; r.more() && p.err == nil; used = r.at {
		if t.titleLines > 0 {
			t.titleLines--
			p.lines++
			if _, line := r.next(); len(bytes.Trim(line, " \t,;\"")) == 0 {
				p.note(emptyLine)
			} else {
				p.note(titleRow)
			}
			continue
		}
		text, lines, err := r.row()
		switch tooLong := r.at-used > MaxLine+len(bom)+2; {
		case tooLong && !errors.Is(err, errOpenQuote):
			err = errLineTooLong
		case errors.Is(err, errOpenQuote) && !last && !tooLong:
			return used
		}
		p.lines++
		p.err = err
		if err == nil {
			p.takeRow(text, r.cells, t)
			p.lines += lines - 1
		}
	}
	p.arena = r.arena
	return used
}

func (p *parser) takeRow(text []byte, cells [][]byte, t *layout) {
	before := len(p.Keys)
	switch {
	case t.headerNext:
		t.headerNext = false
		p.note(headerRow)
	case !slices.ContainsFunc(cells, isFilled):
		p.note(emptyLine)
	case p.Comments && isComment(text):
		p.note(commentLine)
	case len(cells) > t.width && slices.ContainsFunc(cells[t.width:], isFilled):
		p.err = fmt.Errorf("the row has %d cells, and the table %d columns; a cell with %q in it must be in quotes", len(cells), t.width, t.delimiter)
	case t.column >= len(cells):
		p.note(shortRow)
	default:
		p.plain(cells[t.column], emptyCell)
		if len(p.Keys) > before && (len(cells) < t.width || bytes.EqualFold(cells[0], []byte("total"))) {
			p.note(footerLikeKey)
		}
		if len(p.Keys) > before && hasLineBreak(p.Keys[before]) && p.As != keytext.Digest {
			p.note(multilineKey)
		}
	}
	p.keepText(text, before)
}
