package keylist

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/blocked/blocked/internal/keytext"
)

// A list's syntax is decided by its first sampleSize bytes or, if they leave it open, by its first longSampleSize.
const sampleSize, longSampleSize = 128 << 10, 4 << 20

// finding is what the start of a list shows.
type finding struct {
	syntax string
	place  Place
	keys   keytext.Type
	// blank is true if there are only comments and empty lines, and weak if lines of text would read much the same.
	blank, weak bool
	adblock     bool
	// warning names a structure that the list is not read by.
	warning string
	// refusal says why the list cannot be read with no further flag.
	refusal error
}

// sample is the start of a list, and what its lines have voted for.
type sample struct {
	name    string
	text    []byte
	endings endings
	lines   [][]byte // those that are not empty, nor a comment
	votes   []int    // for each row of keytext.Syntaxes
	header  int      // the row that a header declares, or -1
	neutral int      // lines such as a zone's directives, which no syntax of text has
	// exclaimed counts the comments that start with !, as a filter list's do.
	exclaimed int
}

func newSample(name string, text []byte, e endings) *sample {
	s := &sample{name: name, text: text, endings: e, votes: make([]int, len(keytext.Syntaxes)), header: -1}
	var reader keytext.Reader
	for split := newSplitter(text, e); split.more(); {
		_, raw := split.next()
		line := bytes.TrimSpace(raw)
		if len(line) == 0 || keytext.IsComment(line) {
			s.exclaimed += len(line) - len(bytes.TrimPrefix(line, []byte("!")))
			continue
		}
		if len(s.lines) == 0 {
			s.header = slices.IndexFunc(keytext.Syntaxes, func(row keytext.Syntax) bool { return row.Header != nil && row.Header.Match(line) })
		}
		s.lines = append(s.lines, line)
		if row, neutral := vote(&reader, raw); row >= 0 {
			s.votes[row]++
		} else if neutral {
			s.neutral++
		}
	}
	return s
}

// usualDigests are the sizes of MD5, SHA-1 and the SHA-2 family. Shorter hex is more likely an ID.
var usualDigests = []int{16, 20, 28, 32, 48, 64}

// An address with nothing but a comment after it gets the same verdict, and is no line of a hosts file.
var hasLocalName = regexp.MustCompile(`^[^#]*\s[a-zA-Z]`)

// vote returns the row of keytext.Syntaxes that a line speaks for, or -1.
func vote(r *keytext.Reader, line []byte) (row int, neutral bool) {
	r.Arena = r.Arena[:0]
	if digest, reading := r.Digest(line); reading.Syntax == keytext.Range || slices.Contains(usualDigests, len(digest)) {
		if field, _, _ := bytes.Cut(bytes.TrimSpace(line), []byte(" ")); bytes.IndexByte(field, '\t') >= 0 {
			return -1, false // more likely a table, which may have a header
		}
		return reading.Syntax, false
	} else if reading.Verdict == keytext.Directive {
		return -1, true
	}
	var buf [4][]byte
	names, reading := r.AppendDomains(buf[:0], line)
	switch verdict := reading.Verdict; {
	case verdict == keytext.Directive, verdict == keytext.Comment:
		return -1, true
	case verdict == keytext.LocalName && !hasLocalName.Match(line):
	case verdict == keytext.NoBlock && reading.Syntax == keytext.RPZ: // as in the zone of a top-level domain
	case len(names) > 0 && line[0] == '.' && keytext.IsFileName(names[0]): // such as .tar.gz
	case verdict == keytext.LocalName, slices.ContainsFunc(names, keytext.LooksLikeDomain):
		return reading.Syntax, false
	case verdict != keytext.Keys && (verdict != keytext.Malformed || reading.Syntax == keytext.Adblock) && bytes.ContainsAny(line, "./"):
		return reading.Syntax, false
	}
	return -1, false
}

// isRule reports whether a key is a rule of a block list, and more than a name.
func isRule(key []byte) bool {
	var r keytext.Reader
	names, reading := r.AppendDomains(nil, key)
	return reading.Syntax != keytext.Names && slices.ContainsFunc(names, keytext.LooksLikeDomain)
}

// inconclusive reports whether more of the list could change the finding.
func (s *sample) inconclusive(f finding) bool {
	return len(s.lines) < 10 || s.exclaimed > 0 && f.keys == keytext.Text
}

func (s *sample) detect() finding {
	for _, syntax := range Syntaxes {
		if f, ok := syntax.claim(s); ok {
			f.syntax = syntax.Name
			return f
		}
	}
	panic("plain lines claim every list")
}

func (s *sample) voters() int { return len(s.lines) - s.neutral }

// family returns how many lines vote for a type of key, and the row that most of them vote for.
// Plain names come first only if no line is a rule.
func (s *sample) family(t keytext.Type) (votes, leader int) {
	leader = -1
	for row, n := range s.votes {
		if keytext.Syntaxes[row].Type != t || n == 0 {
			continue
		}
		votes += n
		if leader < 0 || n > s.votes[leader] && row != keytext.Names {
			leader = row
		}
	}
	return votes, leader
}

var tableName = regexp.MustCompile(`(?i)\.[ct]sv(\.gz|\.zst)?$`)

func (s *sample) claimRow(row int) (finding, bool) {
	t := keytext.Syntaxes[row].Type
	votes, leader := s.family(t)
	f := finding{keys: t, adblock: row == keytext.Adblock && (s.header == row || s.exclaimed > 0 || 2*s.votes[row] > votes)}
	if s.header >= 0 {
		return f, s.header == row
	}
	if leader != row || tableName.MatchString(s.name) {
		return f, false
	}
	rules := votes - s.votes[keytext.Names]
	f.weak = t == keytext.Domain && rules == 0
	// A list of words can have many that look like names, so these need a larger share.
	return f, 2*votes > s.voters() && (t == keytext.Digest || 5*votes >= 4*s.voters() || 4*rules > votes)
}

func claimTable(s *sample) (finding, bool) {
	t := sampleTable(newSplitter(s.text, s.endings), new(Options))
	if g := t.grids[0]; len(s.lines) == 0 || len(g.rows) == 0 || !g.isTable() && t.delimiter == 0 && !tableName.MatchString(s.name) {
		return finding{}, false
	}
	return finding{place: InColumn, refusal: t.askForColumn()}, true
}

func claimJSONLines(s *sample) (finding, bool) {
	objects, lines := 0, s.lines[:min(len(s.lines), sampleRows)]
	for _, line := range lines {
		if (line[0] == '{' || line[0] == '[') && len(line) > 2 && json.Valid(line) && (line[0] == '{' || line[1] == '{' || line[1] == '"' || len(lines) > 1) {
			objects++
		}
	}
	if 2*objects <= len(lines) {
		return finding{}, false
	}
	fields := s.fieldList()
	if fields == "" {
		return finding{place: InField, refusal: errors.New("this is JSON, with lists of values; choose one place in them with --field 0, or put each on a line with jq -r '.[]'")}, true
	}
	return finding{place: InField, refusal: fmt.Errorf("this is JSON Lines; choose one of its fields with --field: %s; or take each whole line for a key with --format lines", fields)}, true
}

// claimJSONDocument knows a value that goes on over several lines.
func claimJSONDocument(s *sample) (finding, bool) {
	if len(s.lines) < 2 || s.lines[0][0] != '{' && s.lines[0][0] != '[' || json.Valid(s.lines[0]) {
		return finding{}, false
	}
	decoder, tokens := json.NewDecoder(bytes.NewReader(keytext.TrimBOM(s.text))), 0
	for ; tokens < 100; tokens++ {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			break
		} else if err != nil {
			return finding{}, false
		}
	}
	return finding{refusal: errors.New("this is a JSON document, not a value on each line; pipe it through jq -c '.[]' and use --field, or through jq -r for plain lines")}, tokens > 2
}
