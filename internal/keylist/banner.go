package keylist

import (
	"bytes"
	"regexp"
	"slices"
)

// banner is what comes before the rows of a table: Excel's hint of the delimiter, comments and empty lines.
type banner struct {
	lines     [][]byte
	delimiter byte // from the hint, or 0
	comments  bool
	body      splitter
}

var separatorHint = regexp.MustCompile(`^"?sep=([^"\x00\r\n\x80-\x{10ffff}])"?[,;\t]*$`)

// marksComment wants a blank after a semicolon, which may also follow an empty cell.
func marksComment(line []byte) bool {
	return isComment(line) || bytes.HasPrefix(line, []byte("//")) || bytes.HasPrefix(line, []byte("; "))
}

func cutBanner(s splitter) banner {
	b := banner{body: s}
	_, first := s.next()
	if hint := separatorHint.FindSubmatch(first); hint != nil {
		b = banner{lines: [][]byte{first}, delimiter: hint[1][0], body: s}
	}
	bare := b
	for s = b.body; s.more(); b.body = s {
		_, line := s.next()
		if isFilled(line) && !marksComment(line) {
			break
		}
		b.lines, b.comments = append(b.lines, line), b.comments || isFilled(line)
	}
	// Where many rows start with the mark, as colours and hashtags do, it is no comment's.
	rows, marked := 0, 0
	for s = b.body; s.more() && rows < sampleRows; rows++ {
		if _, line := s.next(); marksComment(line) {
			marked++
		}
	}
	if rows == 0 || marked > 2 && 4*marked > rows {
		return bare
	}
	return b
}

var commentMark = regexp.MustCompile(`^\s*(#+|//|;)(?i:fields:?\s)?\s*`)

// header returns the cells of a comment that may be the header of a table of that grid, without the comment's mark.
func (b *banner) header(line int, g grid) [][]byte {
	text := b.lines[line]
	if !marksComment(text) {
		return nil
	}
	r := rowReader{splitter: newSplitter(commentMark.ReplaceAll(text, nil), lfEnding), dialect: g.dialect}
	if _, _, err := r.row(); err != nil || len(r.cells) != g.width || !slices.ContainsFunc(r.cells, isFilled) {
		return nil
	}
	return r.cells
}

// lastHeader returns the last comment that has as many cells as the rows, and how many there are.
func (b *banner) lastHeader(g grid) (cells [][]byte, count int) {
	for line := range b.lines {
		if header := b.header(line, g); header != nil {
			cells, count = header, count+1
		}
	}
	return cells, count
}

// reasons says why each line is skipped.
func (b *banner) reasons() (all []remark) {
	for _, line := range b.lines {
		switch {
		case !isFilled(line):
			all = append(all, emptyLine)
		case marksComment(line):
			all = append(all, commentLine)
		default:
			all = append(all, directiveLine)
		}
	}
	return all
}
