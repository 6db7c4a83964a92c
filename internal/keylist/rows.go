package keylist

// encoding/csv is not used: it knows no bare CR and no byte-order mark inside a file,
// changes the line endings in quoted cells, and does not give a row's own text.

import (
	"bytes"
	"errors"
)

var (
	errOpenQuote  = errors.New("a quoted cell is never closed; if the table's quotes are plain text, use --no-quotes")
	errAfterQuote = errors.New(`text follows a closing quote; a quote inside a quoted cell is written "", and --no-quotes takes all quotes for plain text`)
)

// dialect is how a table's rows are cut into cells.
type dialect struct {
	delimiter   byte // a blank stands for any run of blanks and tabs
	plainQuotes bool
}

// quotesOptional is true for the delimiters whose tables are often written without any quoting.
func (d dialect) quotesOptional() bool { return d.delimiter != ',' && d.delimiter != ';' }

// split appends the cells of a line whose quotes are plain text.
func (d dialect) split(cells [][]byte, line []byte) [][]byte {
	if d.delimiter == ' ' {
		line = bytes.Trim(line, " \t")
	}
	for more := true; more; {
		var cell []byte
		cell, line, more = d.cut(line)
		cells = append(cells, cell)
	}
	return cells
}

func (d dialect) cut(text []byte) (cell, rest []byte, more bool) {
	end := bytes.IndexByte(text, d.delimiter)
	if d.delimiter == ' ' {
		end = bytes.IndexAny(text, " \t")
	}
	switch {
	case end < 0:
		return text, nil, false
	case d.delimiter == ' ':
		rest = bytes.TrimLeft(text[end:], " \t")
		return text[:end], rest, len(rest) > 0
	}
	return text[:end], text[end+1:], true
}

func (d dialect) width(line []byte) int {
	if d.delimiter == ' ' {
		return len(d.split(nil, line))
	}
	return 1 + bytes.Count(line, []byte{d.delimiter})
}

// rowReader splits a chunk into rows of cells.
type rowReader struct {
	splitter
	dialect
	cells  [][]byte
	arena  []byte // the cells that were quoted
	quoted bool   // the last row had such a cell
}

// plainRow reads the next line into r.cells, and returns its text.
func (r *rowReader) plainRow() []byte {
	whole, line := r.next()
	r.cells, r.quoted = r.split(r.cells[:0], line), false
	return whole
}

// row reads the next row into r.cells, and returns its text and how many lines it spans.
func (r *rowReader) row() (text []byte, lines int, err error) {
	whole, rest := r.next()
	start := r.at - len(whole)
	r.cells, r.quoted, lines = r.cells[:0], false, 1
	if r.plainQuotes || bytes.IndexByte(rest, '"') < 0 {
		r.cells = r.split(r.cells, rest)
		return whole, 1, nil
	}
	if r.delimiter == ' ' {
		rest = bytes.TrimLeft(rest, " \t")
	}
	for more := true; more; {
		var cell []byte
		inner := trimSpaces(rest)
		if len(inner) == 0 || inner[0] != '"' {
			cell, rest, more = r.cut(rest)
			r.cells = append(r.cells, cell)
			continue
		}
		from, closed := len(r.arena), false
		for rest, closed = r.unquote(inner[1:]); !closed; rest, closed = r.unquote(inner) {
			if !r.more() {
				return nil, lines, errOpenQuote
			}
			r.arena = append(r.arena, r.endingOf(whole)...)
			whole, inner = r.next()
			lines++
		}
		r.cells, r.quoted = append(r.cells, r.arena[from:]), true
		cell, rest, more = r.cut(rest)
		if len(trimSpaces(cell)) > 0 {
			return nil, lines, errAfterQuote
		}
	}
	return r.text[start:r.at], lines, nil
}

func (r *rowReader) endingOf(whole []byte) []byte {
	if r.endings != zeroEnding && bytes.HasSuffix(whole, []byte("\r\n")) {
		return whole[len(whole)-2:]
	}
	return whole[len(whole)-1:]
}

func trimSpaces(text []byte) []byte {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	return text
}

// unquote copies text to the arena up to its closing quote, and returns what follows that.
func (r *rowReader) unquote(text []byte) (rest []byte, closed bool) {
	for {
		end := bytes.IndexByte(text, '"')
		if end < 0 {
			r.arena = append(r.arena, text...)
			return nil, false
		}
		if end+1 == len(text) || text[end+1] != '"' {
			r.arena = append(r.arena, text[:end]...)
			return text[end+1:], true
		}
		r.arena, text = append(r.arena, text[:end+1]...), text[end+2:]
	}
}

// swallowed counts the lines inside a row's quotes that look like rows of their own. It is 0 unless
// the first line is a whole row, and so are at least half of the others. Two stray quotes give such a row.
func (r *rowReader) swallowed(text []byte, width int) (rows int) {
	s, others := newSplitter(text, r.endings), 0
	if _, first := s.next(); r.width(first) < width {
		return 0
	}
	for s.more() {
		if _, line := s.next(); len(line) > 0 && r.width(line) >= width {
			rows++
		} else if len(line) > 0 {
			others++
		}
	}
	if rows < others {
		return 0
	}
	return rows
}

// misquoted reports whether the row that was just read makes more sense with its quotes as plain text.
func (r *rowReader) misquoted(text []byte, lines, width int) bool {
	if lines > 1 {
		return r.swallowed(text, width) > 0
	}
	return r.quoted && len(r.cells) < width && r.width(text) == width
}

func isFilled(cell []byte) bool {
	return len(cell) > 0 && cell[0]-'!' < 0x80-'!' || len(bytes.TrimSpace(cell)) > 0
}
