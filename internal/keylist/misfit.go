package keylist

// Lists that are read as plain text, though their keys seem to be something else or somewhere else.

import (
	"bytes"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/blocked/blocked/internal/keytext"
)

const keptWhole = "; each whole line was taken for a key, as --format lines does without this warning"

// A shape is a kind of text that is a key in its own right.
const (
	domainShape  = "a domain"
	digestShape  = "a digest"
	addressShape = "an IP address"
	emailShape   = "an email address"
)

var shapeFlags = map[string]string{domainShape: " --format domains", digestShape: " --format hashes"}

func isHex(text []byte) bool {
	_, ok := keytext.AppendHex(nil, text)
	return ok
}

func isNetwork(text []byte) bool {
	if bytes.IndexByte(text, '/') < 0 {
		return false
	}
	_, err := netip.ParsePrefix(string(text))
	return err == nil
}

// shapeOf returns "" for text of no shape.
func shapeOf(text []byte) string {
	user, host, isEmail := bytes.Cut(text, []byte("@"))
	if !isEmail {
		host = text
	}
	name, isName := keytext.PlainDomain(host)
	isName = isName && keytext.LooksLikeDomain(name)
	switch {
	case isName && !isEmail:
		return domainShape
	case isName && len(user) > 0:
		return emailShape
	case slices.Contains(usualDigests, len(text)/2) && isHex(text):
		return digestShape
	case len(text) > 2 && keytext.IsAddress(text), isNetwork(text):
		return addressShape
	}
	return ""
}

// firstLines are enough to show a structure that most lines share.
func (s *sample) firstLines() [][]byte { return s.lines[:min(len(s.lines), sampleRows)] }

// majority returns the answer that more than half of the items give, or "".
func majority(items [][]byte, ask func([]byte) string) string {
	counts := map[string]int{}
	for _, item := range items {
		answer := ask(item)
		counts[answer]++
		if 2*counts[answer] > len(items) {
			return answer
		}
	}
	return ""
}

func varies(items [][]byte) bool {
	return len(items) == 1 || slices.ContainsFunc(items, func(item []byte) bool { return !bytes.Equal(item, items[0]) })
}

// claimFields knows lines in which a key stands beside something else.
func claimFields(s *sample) (finding, bool) {
	lines := s.firstLines()
	for _, d := range []dialect{{' ', true}, {':', true}, {'=', true}} {
		for column := range 4 {
			var cells [][]byte
			shape := majority(lines, func(line []byte) string {
				row := d.split(nil, line)
				if len(row) < 2 || column >= len(row) || d.delimiter == ':' && (bytes.Contains(line, []byte("://")) || shapeOf(line) != "") {
					return ""
				}
				cells = append(cells, row[column])
				return shapeOf(bytes.TrimSpace(row[column]))
			})
			if shape != "" && varies(cells) {
				if shape == majority(lines, func(line []byte) string { return shapeOfField(d, line, column+1) }) {
					return finding{warning: fmt.Sprintf("most lines have %s in several fields; put each on a line of its own, as tr can%s", shape, keptWhole)}, true
				}
				name := map[byte]string{' ': "space", ':': ":", '=': "="}[d.delimiter]
				return finding{warning: fmt.Sprintf("most lines have several fields, with %s as field %d; --delimiter %s --column %d --no-header%s takes that%s",
					shape, column+1, name, column+1, shapeFlags[shape], keptWhole)}, true
			}
		}
	}
	// The output of uniq -c, or a word and its frequency.
	column := majority(lines, func(line []byte) string {
		row := dialect{' ', true}.split(nil, line)
		if number := slices.IndexFunc(row, keytext.IsDigits); len(row) == 2 && number >= 0 {
			return strconv.Itoa(2 - number)
		}
		return ""
	})
	return finding{warning: fmt.Sprintf("most lines are a word and a number; --delimiter space --column %s --no-header takes the word%s", column, keptWhole)}, column != "" && len(lines) > 1
}

func shapeOfField(d dialect, line []byte, column int) string {
	if row := d.split(nil, line); column < len(row) {
		return shapeOf(row[column])
	}
	return ""
}

// token is a run of the bytes that domains, addresses and digests have.
var token = regexp.MustCompile(`[0-9A-Za-z_]([0-9A-Za-z_\\.-]|\[\.\])*[0-9A-Za-z]`)

// isPath knows the paths of files, whose names look like domains.
var isPath = regexp.MustCompile(`^(\.{0,2}/|[A-Za-z]:\\)?[\w.-]+([/\\][\w .-]+)+$|^\.{0,2}/[\w .-]+$`)

// embedded is the first key inside a line, and what is round it.
type embedded struct {
	shape, before, key, after string
}

func embeddedIn(line []byte) (e embedded) {
	if len(line) > 1024 || shapeOf(line) != "" || isPath.Match(line) {
		return e
	}
	for _, at := range token.FindAllIndex(line, 8) {
		key := []byte(disguisedDots.Replace(string(line[at[0]:at[1]])))
		if bytes.HasPrefix(key, []byte("0x")) {
			key, at[0] = key[2:], at[0]+2
		} else if from, _, _ := bytes.Cut(key, []byte("-")); shapeOf(from) == addressShape { // of a range
			key, at[1] = from, at[0]+len(from)
		}
		if shape := shapeOf(key); shape != "" && !keytext.IsFileName(key) && string(key) != "0.0.0.0" && string(key) != "127.0.0.1" {
			return embedded{shape, string(line[:at[0]]), string(key), string(line[at[1]:])}
		}
	}
	return e
}

// disguisedDots are those of regular expressions, and of names that must not become links.
var disguisedDots = strings.NewReplacer(`\.`, ".", "[.]", ".")

// wrapping describes the keys that most lines have inside them, or returns "".
func wrapping(lines [][]byte) string {
	var keys [][]byte
	same := majority(lines, func(line []byte) string {
		e := embeddedIn(line)
		keys = append(keys, []byte(e.key))
		if e.before+e.after == "" {
			return ""
		}
		return fmt.Sprintf("%s between %.40q and %.40q", e.shape, e.before, e.after)
	})
	if same != "" && len(keys) > 1 && varies(keys) {
		return same
	}
	shape := majority(lines, func(line []byte) string {
		if e := embeddedIn(line); !strings.HasSuffix(e.before, "//") && !strings.HasPrefix(e.after, "/") { // a URL is a key as it stands
			return e.shape
		}
		return ""
	})
	if shape != "" && varies(keys) {
		return shape + " in disguise, or with other text"
	}
	return ""
}

// claimLines takes any list. Its warning is for those whose lines share a structure all the same.
func claimLines(s *sample) (finding, bool) {
	f, lines := finding{blank: len(s.lines) == 0}, s.firstLines()
	mostly := func(is func([]byte) bool) bool {
		return majority(lines, func(line []byte) string { return strconv.FormatBool(is(line)) }) == "true"
	}
	domains, leader := s.family(keytext.Domain)
	digests, digestLeader := s.family(keytext.Digest)
	switch wrapped := wrapping(lines); {
	case 2*domains > s.voters(), 4*(domains-s.votes[keytext.Names]) > s.voters():
		f.warning = fmt.Sprintf("%d of its first %d lines are domains (%s); --format domains takes those, and reports the others", domains, s.voters(), keytext.Syntaxes[leader].Name)
	case 4*digests > s.voters():
		f.warning = fmt.Sprintf("%d of its first %d lines are digests (%s); remove the others, and they are read as --format hashes", digests, s.voters(), keytext.Syntaxes[digestLeader].Name)
	case mostly(isQuoted):
		f.warning = "most lines are in quotes, as in a table of one column; --column 1 takes what is inside"
	case mostly(isNetwork):
		f.warning = "most lines are networks, and an address inside one does not match it"
	case wrapped != "":
		f.warning = fmt.Sprintf("most lines are %s, in a syntax that is not known; leave one bare key on each line, as sed can", wrapped)
	case mostly(isHexWithCount):
		f.warning = "most lines are hex digits and a count; --format hashes takes them for digests"
	case len(lines) > 1 && mostly(func(line []byte) bool { return bytes.HasPrefix(line, []byte("- ")) }):
		f.warning = `most lines are the items of a YAML list; cut off their "- " and any quotes, as sed can`
	}
	if f.warning != "" {
		f.warning += keptWhole
	}
	return f, true
}

func isQuoted(line []byte) bool { return len(line) > 2 && line[0] == '"' && line[len(line)-1] == '"' }

func isHexWithCount(line []byte) bool {
	digits, count, _ := bytes.Cut(line, []byte(":"))
	return keytext.IsDigits(count) && isHex(digits)
}

// cellWarning is for cells or fields that are taken as text, and are digests or rules.
func cellWarning(cells [][]byte, what string) string {
	switch majority(cells, func(cell []byte) string {
		if isRule(cell) {
			return domainShape
		} else if shapeOf(cell) == digestShape || isHexWithCount(cell) {
			return digestShape
		}
		return ""
	}) {
	case digestShape:
		return fmt.Sprintf("the %s are digests, and were taken as text, in which letter case counts; --format hashes decodes them, and --format lines keeps them without this warning", what)
	case domainShape:
		return fmt.Sprintf("the %s are rules of a block list, and were taken as text; --format domains takes their names, and --format lines keeps them without this warning", what)
	}
	return ""
}
