package keylist

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// layout is how one table is laid out, and how far into its heading the parser is.
type layout struct {
	dialect
	width, column int
	heading       []remark // why each line above the header, or above the first row, is skipped
	headerNext    bool
	header        [][]byte // nil if there is none
	named         bool     // the header has the name that was asked for, and so is no guess
	hasBanner     bool     // later comments are skipped too
	repeated      bool     // the list before had the same header, so this heading is not printed

	keys     [][]byte // the column's first cells
	warnings []string
}

func (t *layout) isHeader(cells [][]byte) bool {
	return t.named && t.width > 1 && len(cells) == len(t.header) && bytes.Equal(cells[0], t.header[0]) && slices.EqualFunc(cells, t.header, bytes.Equal)
}

func (t *layout) warn(format string, args ...any) {
	t.warnings = append(t.warnings, fmt.Sprintf(format, args...))
}

// tableSample is the start of a table, in each dialect that it may have.
type tableSample struct {
	banner
	grids []grid // the most likely first
}

func sampleTable(start splitter, o *Options) tableSample {
	s := tableSample{banner: cutBanner(start)}
	if delimiter := cmp.Or(o.Delimiter, s.delimiter); delimiter != 0 {
		s.grids = []grid{gridFor(s.body, dialect{delimiter, o.NoQuotes})}
	} else {
		s.grids = grids(s.body, o.NoQuotes)
	}
	return s
}

func (s *tableSample) columnList() string {
	g := s.grids[0]
	first := g.rows[g.firstRow()].cells
	if header, _ := s.lastHeader(g); header != nil && g.width > 1 && slices.ContainsFunc(first, looksLikeData) {
		return listColumns(header)
	}
	return listColumns(first)
}

func (s *tableSample) askForColumn() error {
	return fmt.Errorf("this is a table; choose one of its columns with --column: %s; or take each whole row for a key with --format lines", s.columnList())
}

// findLayout works out the layout from the start of a file.
func findLayout(start splitter, o *Options) (*layout, error) {
	s := sampleTable(start, o)
	number, notNumber := strconv.Atoi(o.Column)
	switch {
	case len(s.grids[0].rows) == 0:
		return &layout{dialect: s.grids[0].dialect, width: 1, heading: s.reasons()}, nil
	case o.Column == "":
		return nil, s.askForColumn()
	case notNumber != nil && o.NoHeader:
		return nil, errors.New("with --no-header, --column must be a number")
	case notNumber != nil:
		return s.byName(strings.TrimSpace(o.Column))
	}
	return s.byNumber(number, o.NoHeader)
}

// layoutAt returns the layout of a table whose header, or else whose data, starts at a row of g.
func (s *tableSample) layoutAt(g grid, row, column int, isHeader bool) *layout {
	t := &layout{dialect: g.dialect, width: len(g.rows[row].cells), column: column, heading: s.reasons(), hasBanner: s.comments}
	if !isHeader {
		t.keys = g.column(column, 0)
		return t
	}
	t.header, t.headerNext, t.keys = g.rows[row].cells, true, g.column(column, row+1)
	t.heading = append(t.heading, slices.Repeat([]remark{emptyLine}, g.rows[row].line)...)
	for _, title := range g.rows[:row] {
		t.heading[len(s.lines)+title.line] = titleRow
	}
	if row > 0 {
		title := bytes.TrimSpace(bytes.Join(g.rows[0].cells, []byte{g.delimiter}))
		t.warn("left out %d row(s) above the header, from %.60q on; if they are data, give --column a number and use --no-header", row, title)
	}
	return t
}

func (s *tableSample) byNumber(number int, noHeader bool) (*layout, error) {
	g := s.grids[0]
	row := g.firstRow()
	first, width := g.rows[row].cells, len(g.rows[row].cells)
	if g.isTable() {
		width = max(width, g.width)
	}
	if number < 1 || number > width {
		return nil, fmt.Errorf("there is no column %d; the columns are: %s", number, s.columnList())
	}
	column := number - 1
	commented, likeRows := s.lastHeader(g)
	isHeader := !noHeader && (commented == nil || g.width == 1) && column < len(first) &&
		!slices.ContainsFunc(first, looksLikeData) && !sameShape(g.column(column, row))

	t := s.layoutAt(g, row, column, isHeader)
	t.width = width
	switch {
	case isHeader:
		t.warn("took %.60q for a header; if it is a key, use --no-header", first[column])
	case commented != nil && !noHeader:
		t.header = commented
	}
	if commented != nil && noHeader { // a comment with the cells of a row is then a row
		t.heading = t.heading[:slices.IndexFunc(s.lines, marksComment)]
	} else if commented != nil {
		t.warn("left out %d comment(s) with as many cells as a row, the last with %.60q in this column; if they are keys, use --no-header",
			likeRows, commented[min(column, len(commented)-1)])
	}
	if len(s.grids) > 1 && g.regular > 0 && s.grids[1].regular == g.regular {
		t.warn("split the rows at %q, though %q fits too; --delimiter chooses", g.delimiter, s.grids[1].delimiter)
	}
	return t, nil
}

// looksLikeData knows cells that no header would have.
func looksLikeData(cell []byte) bool {
	cell = bytes.TrimSpace(cell)
	isNumber := len(cell) > 0 && len(bytes.Trim(cell, "0123456789.-")) == 0
	return isNumber || isHex(cell) || bytes.Contains(cell, []byte("@")) || bytes.Contains(cell, []byte("://"))
}

// sameShape reports whether a column starts with two keys of one shape, such as two domains.
func sameShape(cells [][]byte) bool {
	return len(cells) > 1 && shapeOf(cells[0]) != "" && shapeOf(cells[0]) == shapeOf(cells[1])
}

// byName takes the row that has the name for the header.
func (s *tableSample) byName(name string) (*layout, error) {
	named := func(cell []byte) bool { return bytes.EqualFold(bytes.TrimSpace(cell), []byte(name)) }
	hasName := func(row sampleRow) bool { return slices.ContainsFunc(row.cells, named) }
	all := slices.DeleteFunc(slices.Clone(s.grids), func(g grid) bool { return len(g.rows) == 0 })
	// A table that starts with the name is more likely than one that has it below a title.
	if i := slices.IndexFunc(all, func(g grid) bool { return g.isTable() && len(g.rows[0].cells) == g.width && hasName(g.rows[0]) }); i > 0 {
		all = all[i : i+1]
	}
	for _, g := range all {
		// A title may be that very word, so the likely header is tried first.
		row, header, headerLine := g.firstRow(), [][]byte(nil), 0
		if !hasName(g.rows[row]) {
			row = slices.IndexFunc(g.rows, hasName)
			header, headerLine = s.commentNaming(g, named)
		}
		inComment := header != nil
		if !inComment && row < 0 {
			continue
		} else if !inComment {
			header = g.rows[row].cells
		}
		column := slices.IndexFunc(header, named)
		if slices.ContainsFunc(header[column+1:], named) {
			return nil, fmt.Errorf("several columns are called %q; choose one by number: %s", name, listColumns(header))
		}
		t := s.layoutAt(g, max(row, 0), column, !inComment)
		t.header, t.width, t.named = header, len(header), true
		if inComment { // below such a header, rows may start with the mark too
			isRow := func(line []byte) bool { return g.dialect.width(line) == t.width && len(bytes.Trim(line, "#-= ")) > 0 }
			if i := slices.IndexFunc(s.lines[headerLine+1:], isRow); i >= 0 {
				t.heading = t.heading[:headerLine+1+i]
			}
		}
		return t, nil
	}
	return nil, fmt.Errorf("there is no column %q; the columns are: %s", name, s.columnList())
}

// commentNaming returns the cells of the last comment that is a header with the name. The mark may be part of the name.
func (s *tableSample) commentNaming(g grid, named func([]byte) bool) (cells [][]byte, line int) {
	for line, text := range slices.Backward(s.lines) {
		if cells := s.header(line, g); slices.ContainsFunc(cells, named) {
			return cells, line
		}
		cells := g.split(nil, text)
		if marksComment(text) && slices.ContainsFunc(cells, named) && (len(cells) == g.width || len(s.lines) == 1 && len(cells) > 1 && !bytes.HasPrefix(text, []byte("#fields"))) {
			return cells, line
		}
	}
	return nil, 0
}
