package keylist

import (
	"bytes"

	"github.com/blocked/blocked/internal/keytext"
)

// parser turns one chunk into a Batch. Its line numbers count from the chunk's start.
type parser struct {
	Batch
	Options
	detected bool // the format is a guess, so its errors say how to overrule it

	arena    []byte // keys that are not in the chunk as they stand
	lines    int
	noted    [remarks]struct{ count, firstLine int }
	digestAt int // the line that set DigestLen, if one did
	err      error
}

func (p *parser) reset(o Options, detected bool) {
	*p = parser{Batch: Batch{p.Keys[:0], p.Lines[:0]}, Options: o, detected: detected, arena: p.arena[:0]}
}

func (p *parser) note(r remark) {
	p.noted[r].count++
	if p.noted[r].count == 1 {
		p.noted[r].firstLine = p.lines
	}
}

// parseLines stops at the first error, with p.lines at its line.
func (p *parser) parseLines(chunk []byte) {
	hasZero := p.detected && p.Format == Lines && bytes.IndexByte(chunk, 0) >= 0
	for s := newSplitter(chunk); s.more() && p.err == nil; {
		whole, line := s.next()
		p.lines++
		before := len(p.Keys)
		switch {
		case len(line) == 0 && p.KeepEmpty:
			p.Keys = append(p.Keys, line)
		case len(line) == 0:
			p.note(emptyLine)
		case len(line) > MaxLine:
			p.err = errLineTooLong
		case p.Format == Hashes:
			p.hashLine(line)
		case p.Format == Domains:
			p.domainLine(line)
		case p.Comments && isComment(line):
			p.note(commentLine)
		default:
			p.plain(line, emptyLine)
		}
		if hasZero && bytes.IndexByte(line, 0) >= 0 {
			p.note(binaryKey)
		}
		p.keepText(whole, before)
		if p.Format == Hashes && p.DigestLen > 0 && p.err == nil {
			s.at = p.usualHashLines(chunk, s.at)
		}
	}
}

func (p *parser) keepText(whole []byte, keysBefore int) {
	if p.KeepText && len(p.Keys) > keysBefore {
		p.Lines = append(p.Lines, Line{whole, len(p.Keys)})
	}
}

// plain takes a line or a cell as one key.
func (p *parser) plain(text []byte, ifEmpty remark) {
	if p.Trim || p.As == keytext.Domain {
		text = bytes.TrimSpace(text)
	}
	switch {
	case len(text) == 0:
		p.note(ifEmpty)
		return
	case p.As == keytext.Digest:
		p.hashLine(text)
		return
	case p.As == keytext.Domain:
		text = bytes.TrimSuffix(text, []byte("."))
	case p.detected || p.Format == CSV:
		p.warnAbout(text)
	}
	p.Keys = append(p.Keys, text)
}

func (p *parser) warnAbout(key []byte) {
	// Most keys start and end with a visible ASCII character, and need no closer look.
	if key[0]-'$' < 0x80-'$' && key[len(key)-1]-'!' < 0x80-'!' {
		return
	}
	if len(bytes.TrimSpace(key)) < len(key) {
		p.note(paddedKey)
	}
	if p.Format != CSV && isComment(key) {
		p.note(commentLikeKey)
	}
}

func isComment(line []byte) bool { return bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte("#")) }
