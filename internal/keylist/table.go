package keylist

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/blocked/blocked/internal/keytext"
)

// manySwallowed is more rows than a cell that was meant to be quoted holds.
const manySwallowed = 100

// parseRows parses a chunk of a table, and returns how much of it is used: a row that is
// still open at its end waits for more, unless the chunk is the last.
func (p *parser) parseRows(chunk []byte, t *layout, last bool) (used int) {
	r := rowReader{splitter: newSplitter(chunk, p.endings), dialect: t.dialect, arena: p.cells}
	defer func() { p.cells = r.arena }()
	for ; r.more() && p.err == nil; used = r.at {
		if (len(t.heading) > 0 || t.hasBanner || p.Comments) && p.skipLine(&r, t) {
			continue
		}
		start := r.splitter
		text, lines, err := r.row()
		tooLong := r.at-used > MaxLine+len(bom)+2
		if errors.Is(err, errOpenQuote) && !last && !tooLong {
			return used
		}
		if t.quotesOptional() && (err != nil || r.quoted && r.misquoted(text, lines, t.width)) {
			r.splitter = start
			text, lines, err = r.plainRow(), 1, nil
			tooLong = r.at-used > MaxLine+len(bom)+2
		}
		p.lines++
		switch {
		case tooLong && !errors.Is(err, errOpenQuote):
			p.err = errLineTooLong
		case err != nil:
			p.err = err
		case lines > 1 && !p.allowSwallowing(r.swallowed(text, t.width), lines):
		default:
			p.takeRow(text, &r, t)
			if p.err == nil {
				p.lines += lines - 1
			}
		}
	}
	return used
}

// skipLine passes over a line above the header, or a comment. Neither need be a valid row.
func (p *parser) skipLine(r *rowReader, t *layout) bool {
	next := r.splitter
	whole, line := next.next()
	reason, inHeading := commentLine, len(t.heading) > 0
	switch {
	case inHeading:
		reason, t.heading = t.heading[0], t.heading[1:]
	case t.headerNext || !isComment(line) || !p.Comments && t.dialect.width(line) >= t.width:
		return false
	}
	r.splitter = next
	p.lines++
	p.note(reason)
	if !inHeading || !t.repeated {
		p.keepText(whole, len(p.Keys))
	}
	return true
}

func (p *parser) allowSwallowing(rows, lines int) bool {
	if rows >= manySwallowed {
		p.err = fmt.Errorf("a quoted cell runs over %d lines, which look like rows of their own; mend the stray quotes in this line and the last, or use --no-quotes", lines)
	} else if rows > 0 {
		p.note(swallowingRow)
	}
	return p.err == nil
}

func (p *parser) takeRow(text []byte, r *rowReader, t *layout) {
	before, cells := len(p.Keys), r.cells
	switch {
	case t.headerNext:
		t.headerNext = false
		p.note(headerRow)
		if t.repeated {
			return
		}
	case t.isHeader(cells): // of a file that was joined on
		p.note(headerRow)
		return
	case !slices.ContainsFunc(cells, isFilled):
		p.note(emptyLine)
	case t.column >= len(cells):
		p.note(shortRow)
	case len(cells) > t.width && slices.ContainsFunc(cells[t.width:], isFilled):
		p.takeLongRow(cells, t)
	default:
		p.take(cells[t.column], emptyCell)
		if len(p.Keys) > before && (len(cells) < t.width && t.delimiter != ' ' || len(cells[0]) == len("total") && bytes.EqualFold(cells[0], []byte("total"))) {
			p.note(footerLikeKey)
		}
	}
	if len(p.Keys) > before && p.Type == keytext.Text {
		if key := p.Keys[before]; r.quoted && bytes.ContainsAny(key, "\r\n") {
			p.note(multilineKey)
		} else if !r.quoted && key[0] == '"' && !p.NoQuotes {
			p.note(quotedKey)
		}
	}
	p.keepText(text, before)
}

// takeLongRow takes a key that the row's extra cells cannot have moved: it is the first, or it is a digest, or cells are only words.
func (p *parser) takeLongRow(cells [][]byte, t *layout) {
	if t.column > 0 && p.Type != keytext.Digest && t.delimiter != ' ' {
		p.err = fmt.Errorf("the row has %d cells, and the table %d columns; a cell with %q in it must be in quotes, and if the extra cells come after the key, cut them off", len(cells), t.width, t.delimiter)
		return
	}
	before := len(p.Keys)
	p.take(cells[t.column], emptyCell)
	if len(p.Keys) > before && p.Type == keytext.Text && t.delimiter != ' ' {
		p.note(longRowKey)
	}
}
