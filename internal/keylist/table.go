package keylist

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/blocked/blocked/internal/keytext"
)

// layout is the layout of one CSV file, and how far into its heading the parser is.
type layout struct {
	delimiter     byte
	width, column int
	titleLines    int
	headerNext    bool
}

// sampleRow is a row that is not empty.
type sampleRow struct {
	line   int // counted from 0
	cells  [][]byte
	filled int
}

// grid is the start of a file, split by one delimiter.
type grid struct {
	delimiter byte
	rows      []sampleRow
	width     int // the commonest number of cells above 1, or 1
	regular   int // how many rows have that number, if it is above 1
}

const sampleRows = 200

func splitSample(sample []byte, delimiter byte) grid {
	g, widths := grid{delimiter: delimiter, width: 1}, map[int]int{}
	r := rowReader{splitter: newSplitter(sample), delimiter: delimiter}
	for line := 0; r.more() && len(g.rows) < sampleRows; {
		before := r.splitter
		text, lines, err := r.row()
		if err != nil {
			// A title need not be valid CSV. A bad row further down is reported when it is parsed.
			r.splitter = before
			text, _ = r.next()
			r.cells, lines = [][]byte{text}, 1
		}
		row := sampleRow{line: line, cells: slices.Clone(r.cells)}
		for _, cell := range row.cells {
			if isFilled(cell) {
				row.filled++
			}
		}
		line += lines
		if row.filled == 0 || row.line == 0 && isSeparatorHint(text) {
			continue
		}
		g.rows = append(g.rows, row)
		n := len(row.cells)
		widths[n]++
		if n > 1 && (widths[n] > g.regular || widths[n] == g.regular && n > g.width) {
			g.width, g.regular = n, widths[n]
		}
	}
	return g
}

// isSeparatorHint knows the line by which Excel is told the delimiter.
func isSeparatorHint(line []byte) bool {
	return len(bytes.TrimRight(line, "\r\n")) == len("sep=;") && bytes.HasPrefix(line, []byte("sep="))
}

// grids returns the sample split by each delimiter, the most regular first. In a tie,
// the one that is rarer inside a cell wins.
func grids(sample []byte) []grid {
	all := []grid{splitSample(sample, '\t'), splitSample(sample, ';'), splitSample(sample, ',')}
	slices.SortStableFunc(all, func(a, b grid) int { return b.regular - a.regular })
	return all
}

// isTable reports whether most rows have the same several cells.
func (g grid) isTable() bool { return g.regular >= 2 && 2*g.regular > len(g.rows) }

// firstRow returns the first row below any title: a title fills far fewer cells than the fullest row.
func (g grid) firstRow() sampleRow {
	fullest := slices.MaxFunc(g.rows, func(a, b sampleRow) int { return a.filled - b.filled }).filled
	if g.isTable() || len(g.rows) <= 2 {
		for _, row := range g.rows {
			if len(row.cells) >= g.width && 2*row.filled > min(fullest, g.width) {
				return row
			}
		}
	}
	return g.rows[0]
}

func (g grid) columnList() string {
	const most = 50
	var names []string
	for i, cell := range g.firstRow().cells {
		if i == most {
			return strings.Join(names, ", ") + ", and more"
		}
		names = append(names, fmt.Sprintf("%d %.60q", i+1, bytes.TrimSpace(cell)))
	}
	return strings.Join(names, ", ")
}

// findTable works out the layout from the start of a file. The warning, if any, is about a guess.
func findTable(sample []byte, o *Options) (t *layout, warning string, err error) {
	all := grids(sample)
	if o.Delimiter != 0 {
		all = []grid{splitSample(sample, o.Delimiter)}
	}
	g := all[0]
	var warnings []string
	number, notNumber := strconv.Atoi(o.Column)
	switch {
	case len(g.rows) == 0:
		return &layout{delimiter: ',', width: 1}, "", nil
	case o.Column == "":
		return nil, "", fmt.Errorf("this is a table; choose one of its columns with --column: %s; or take whole lines with --format lines", g.columnList())
	case notNumber != nil && o.NoHeader:
		return nil, "", errors.New("with --no-header, --column must be a number")
	case notNumber != nil:
		return findColumn(all, strings.TrimSpace(o.Column))
	}

	if len(all) > 1 && g.regular > 0 && all[1].regular == g.regular {
		warnings = append(warnings, fmt.Sprintf("split the rows at %q, though %q fits too; --delimiter chooses", g.delimiter, all[1].delimiter))
	}
	first := g.firstRow()
	t = &layout{delimiter: g.delimiter, width: len(first.cells), column: number - 1, titleLines: first.line}
	if g.isTable() {
		t.width = max(t.width, g.width)
	}
	if number < 1 || number > t.width {
		return nil, "", fmt.Errorf("there is no column %d; the columns are: %s", number, g.columnList())
	}
	if o.NoHeader {
		t.titleLines = 0
	} else if t.column < len(first.cells) && !slices.ContainsFunc(first.cells, looksLikeData) {
		t.headerNext = true
		warnings = append(warnings, fmt.Sprintf("took %.60q for a header; if it is a key, use --no-header", first.cells[t.column]))
	}
	return t, strings.Join(warnings, "; "), nil
}

// looksLikeData knows cells that no header would have.
func looksLikeData(cell []byte) bool {
	cell = bytes.TrimSpace(cell)
	_, isDigest := keytext.AppendDigest(nil, cell)
	isNumber := len(cell) > 0 && len(bytes.Trim(cell, "0123456789.-")) == 0
	return isDigest || isNumber || bytes.Contains(cell, []byte("@")) || bytes.Contains(cell, []byte("://"))
}

// findColumn takes the row that has the name for the header.
func findColumn(all []grid, name string) (*layout, string, error) {
	named := func(cell []byte) bool { return bytes.EqualFold(bytes.TrimSpace(cell), []byte(name)) }
	// A table that starts with the name is more likely than one that has it below a title.
	if i := slices.IndexFunc(all, func(g grid) bool {
		return g.isTable() && len(g.rows[0].cells) == g.width && slices.ContainsFunc(g.rows[0].cells, named)
	}); i > 0 {
		all = all[i : i+1]
	}
	for _, g := range all {
		if len(g.rows) == 0 {
			continue
		}
		// A title may be that very word, so the likely header is tried first.
		rows := append([]sampleRow{g.firstRow()}, g.rows...)
		i := slices.IndexFunc(rows, func(row sampleRow) bool { return slices.ContainsFunc(row.cells, named) })
		if i < 0 {
			continue
		}
		header := rows[i]
		column := slices.IndexFunc(header.cells, named)
		if slices.ContainsFunc(header.cells[column+1:], named) {
			return nil, "", fmt.Errorf("several columns are called %q; choose one by number: %s", name, g.columnList())
		}
		return &layout{delimiter: g.delimiter, width: len(header.cells), column: column, titleLines: header.line, headerNext: true}, "", nil
	}
	return nil, "", fmt.Errorf("there is no column %q; the columns are: %s", name, all[0].columnList())
}
