package keylist

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// sampleRows is how many rows decide a table's layout.
const sampleRows = 200

// sampleRow is a row that is not empty.
type sampleRow struct {
	line   int // counted from 0, below the banner
	cells  [][]byte
	filled int
}

// grid is the start of a table, split in one dialect.
type grid struct {
	dialect
	rows    []sampleRow
	width   int // the commonest number of cells above 1, or 1
	regular int // how many rows have that number, if it is above 1
}

func splitSample(body splitter, d dialect) grid {
	g, widths := grid{dialect: d, width: 1}, map[int]int{}
	r := rowReader{splitter: body, dialect: d}
	for line := 0; r.more() && len(g.rows) < sampleRows; {
		before := r.splitter
		_, lines, err := r.row()
		if err != nil {
			// A title need not be valid CSV. A bad row further down is dealt with when it is parsed.
			r.splitter, lines = before, 1
			if text := r.plainRow(); !d.quotesOptional() {
				r.cells = [][]byte{text}
			}
		}
		row := sampleRow{line: line, cells: slices.Clone(r.cells)}
		for _, cell := range row.cells {
			if isFilled(cell) {
				row.filled++
			}
		}
		line += lines
		if row.filled == 0 {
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

// gridFor splits the sample at a delimiter, and finds out whether its quotes are plain text.
func gridFor(body splitter, d dialect) grid {
	if d.quotesOptional() && !d.plainQuotes {
		plain := splitSample(body, dialect{d.delimiter, true})
		if plain.isTable() && quotesFail(body, d, plain.width) {
			return plain
		}
	}
	return splitSample(body, d)
}

// quotesFail reports whether reading the quotes as CSV's spoils a good part of the rows that have any.
func quotesFail(body splitter, d dialect, width int) bool {
	r, spoilt, sound := rowReader{splitter: body, dialect: d}, 0, 0
	for range sampleRows {
		if !r.more() {
			break
		}
		before := r.splitter
		text, lines, err := r.row()
		switch {
		case err != nil || r.misquoted(text, lines, width):
			r.splitter = before
			r.plainRow()
			// The sample may end inside a cell that is closed later.
			if len(r.cells) == width && !errors.Is(err, errOpenQuote) {
				spoilt++
			}
		case r.quoted:
			sound++
		}
	}
	return 4*spoilt > sound
}

// grids returns the sample split by each delimiter, the most regular first. In a tie, the first of these wins.
func grids(body splitter, plainQuotes bool) (all []grid) {
	for _, delimiter := range []byte("\t;,|") {
		all = append(all, gridFor(body, dialect{delimiter, plainQuotes}))
	}
	slices.SortStableFunc(all, func(a, b grid) int { return b.regular - a.regular })
	return all
}

// isTable reports whether most rows have the same several cells.
func (g grid) isTable() bool { return g.regular >= 2 && 2*g.regular > len(g.rows) }

// firstRow returns the index of the first row below any title: a title fills far fewer cells than the fullest row.
func (g grid) firstRow() int {
	fullest := slices.MaxFunc(g.rows, func(a, b sampleRow) int { return a.filled - b.filled }).filled
	if !g.isTable() && len(g.rows) > 2 {
		return 0
	}
	return max(0, slices.IndexFunc(g.rows, func(row sampleRow) bool {
		return len(row.cells) >= g.width && 2*row.filled > min(fullest, g.width)
	}))
}

// column returns the filled cells of a column, from a row on.
func (g grid) column(index, from int) (cells [][]byte) {
	for _, row := range g.rows[min(from, len(g.rows)):] {
		if index < len(row.cells) && isFilled(row.cells[index]) {
			cells = append(cells, bytes.TrimSpace(row.cells[index]))
		}
	}
	return cells
}

func listColumns(cells [][]byte) string {
	const most = 50
	var names []string
	for i, cell := range cells {
		if i == most {
			return strings.Join(names, ", ") + ", and more"
		}
		names = append(names, fmt.Sprintf("%d %.60q", i+1, bytes.TrimSpace(cell)))
	}
	return strings.Join(names, ", ")
}
