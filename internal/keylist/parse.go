package keylist

import (
	"bytes"

	"github.com/valyala/fastjson"

	"github.com/blocked/blocked/internal/keytext"
)

// parser turns one chunk into a Batch. Its line numbers count from the chunk's start.
type parser struct {
	Batch
	Options
	reader keytext.Reader
	cells  []byte // the cells that were quoted, and the fields of JSON
	json   *fastjson.Parser

	lines      int
	noted      [remarks]struct{ count, firstLine int }
	syntaxes   uint64 // a bit for each row of keytext.Syntaxes that gave a key
	subdomains bool
	digestAt   int // the line that set DigestLen, if one did
	err        error
}

func (p *parser) reset(o Options) {
	*p = parser{
		Batch: Batch{Keys: p.Keys[:0], Lines: p.Lines[:0]}, Options: o,
		reader: keytext.Reader{Arena: p.reader.Arena[:0]}, cells: p.cells[:0], json: p.json,
	}
}

func (p *parser) hasWork() bool { return len(p.Keys) > 0 || len(p.Lines) > 0 }

func (p *parser) note(r remark) {
	p.noted[r].count++
	if p.noted[r].count == 1 {
		p.noted[r].firstLine = p.lines
	}
}

// parseLines stops at the first error, with p.lines at its line.
func (p *parser) parseLines(chunk []byte) {
	isText := p.Type == keytext.Text && p.Place == InLines
	exact := isText && !p.Trim && !p.Comments && !p.alsoTrimmed
	watchful := isText && p.guesses()
	hasControls := watchful && !p.Zero && (bytes.IndexByte(chunk, 0) >= 0 || bytes.IndexByte(chunk, '\r') >= 0 && bytes.IndexByte(chunk, '\n') >= 0)
	hasUsualDigests := p.Type == keytext.Digest && p.Place == InLines && p.MinCount == 0 && !p.Zero
	for s := newSplitter(chunk, p.endings); s.more() && p.err == nil; {
		whole, line := s.next()
		p.lines++
		before := len(p.Keys)
		switch {
		case len(line) == 0 && (p.Use != Records || !isText):
			p.note(emptyLine)
		case len(line) > MaxLine:
			p.err = errLineTooLong
		case exact:
			p.Keys = append(p.Keys, line)
			if watchful {
				p.warnAbout(line)
			}
		case p.Comments && isComment(line):
			p.note(commentLine)
		case p.Place == InField:
			p.takeJSON(line)
		default:
			p.take(line, emptyLine)
		}
		if hasControls && len(p.Keys) > before {
			p.warnOfControls(whole)
		}
		p.keepText(whole, before)
		if hasUsualDigests && p.syntaxes == 1<<keytext.Digests && len(p.Keys) > before {
			s.at = p.usualHashLines(chunk, s.at)
		}
	}
}

func (p *parser) keepText(whole []byte, keysBefore int) {
	if p.Use != Keys && (len(p.Keys) > keysBefore || p.Use == Records && p.err == nil) {
		p.Lines = append(p.Lines, Line{whole, len(p.Keys)})
	}
}

// take takes a line, a cell or a field, as a key of the list's type.
func (p *parser) take(text []byte, ifEmpty remark) {
	if p.Trim && p.Type == keytext.Text || p.Place != InLines && p.Type != keytext.Text {
		text = bytes.TrimSpace(text)
	}
	switch {
	case len(text) == 0:
		p.note(ifEmpty)
	case p.Type == keytext.Digest:
		p.takeDigest(text)
	case p.Type == keytext.Domain:
		p.takeDomains(text)
	default:
		p.takeText(text)
	}
}

func (p *parser) takeText(text []byte) {
	p.Keys = append(p.Keys, text)
	if p.alsoTrimmed {
		if trimmed := bytes.TrimSpace(text); len(trimmed) < len(text) && len(trimmed) > 0 {
			p.Keys = append(p.Keys, trimmed)
		}
	} else if p.guesses() || p.Use == Queries && p.Place == InColumn {
		p.warnAbout(text)
	}
}

var remarkOf = [...]remark{
	keytext.Empty: emptyLine, keytext.Comment: commentLine, keytext.Directive: directiveLine, keytext.LocalName: localName,
	keytext.Exception: exceptionRule, keytext.Conditional: optionsRule, keytext.NoBlock: passingRule, keytext.Malformed: notDomain,
}

func (p *parser) takeDomains(text []byte) {
	before, reading := len(p.Keys), keytext.Reading{Verdict: keytext.Malformed}
	if !p.lenient || p.Place != InLines {
		p.Keys, reading = p.reader.AppendDomains(p.Keys, text)
	}
	switch {
	case p.lenient && len(p.Keys) == before:
		p.takeAsName(text)
	case reading.Verdict == keytext.Comment && (p.Place != InLines || p.mayBeWord(text)):
		p.note(notDomain)
	case reading.Verdict != keytext.Keys:
		p.note(remarkOf[reading.Verdict])
	default:
		p.syntaxes, p.subdomains = p.syntaxes|1<<reading.Syntax, p.subdomains || reading.Subdomains
		if reading.ZoneKept {
			p.note(zoneKeptKey)
		}
		// In a list that only looks like domains, such as one of file names, what follows a # may be part of the key.
		if name := p.Keys[before]; reading.Syntax == keytext.Names && len(name) < len(text) && p.guesses() {
			if rest, ok := bytes.CutPrefix(bytes.TrimSpace(text), name); ok && bytes.HasPrefix(rest, []byte("#")) {
				p.note(cutKey)
			}
		}
	}
}

// mayBeWord is true of a line such as !secret, in a list that was only guessed to be of domains.
func (p *parser) mayBeWord(comment []byte) bool {
	return p.guesses() && !p.reader.Adblock && len(comment) > 1 && comment[0] == '!' && comment[1] > ' '
}

func (p *parser) takeAsName(text []byte) {
	if name := bytes.TrimSpace(text); len(name) > 0 {
		p.Keys = append(p.Keys, bytes.TrimSuffix(name, []byte(".")))
	} else {
		p.note(emptyLine)
	}
}

// plainStart has the bytes with which no comment and no usual rule of a block list starts, and which are no blank.
var plainStart = func() (set [256]bool) {
	for c := '$'; c < 0x80; c++ {
		set[c] = c != '*' && c != '|'
	}
	return set
}()

func (p *parser) warnAbout(key []byte) {
	if !plainStart[key[0]] || key[len(key)-1]-'!' >= 0x80-'!' || len(key) > 10 && (key[7] == ' ' && key[1] == '.' || key[9] == ' ' && key[3] == '.') {
		p.lookCloselyAt(key)
	}
}

func (p *parser) lookCloselyAt(key []byte) {
	if len(bytes.TrimSpace(key)) < len(key) {
		p.note(paddedKey)
	}
	if p.Place == InLines && isComment(key) {
		p.note(commentLikeKey)
	} else if p.Use == Keys && key[0] < 0x80 && isRule(key) {
		p.note(ruleLikeKey)
	}
}

func (p *parser) warnOfControls(whole []byte) {
	if bytes.IndexByte(whole, 0) >= 0 {
		p.note(binaryKey)
	}
	if whole[len(whole)-1] == '\r' {
		p.note(splitAtCR)
	}
}

func isComment(line []byte) bool { return bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte("#")) }
