package keytext

import (
	"bytes"
	"net/netip"
	"regexp"
	"unicode"
	"unicode/utf8"
)

// localNames are the names by which a hosts file describes its own machine.
var localNames = regexp.MustCompile(`^(?i:localhost[46]?(\.localdomain[46]?)?|local|broadcasthost|ip6-[a-z]+)\.?$`)

// cosmeticRule marks Adblock's rules that hide parts of a page, such as name##.banner.
var cosmeticRule = regexp.MustCompile(`^#@?[?$%]*#`)

// AppendDomains appends the names that a line of a block list blocks. They lie in the line's memory.
// A line with a fault may give some all the same.
func AppendDomains(names [][]byte, line []byte) ([][]byte, Verdict) {
	if name, ok := plainDomain(line); ok {
		return append(names, name), Keys
	}
	line = bytes.TrimSpace(line)
	switch {
	case len(line) == 0:
		return names, Empty
	case line[0] == '#' || line[0] == '!' || line[0] == '[' && line[len(line)-1] == ']':
		return names, Comment
	case bytes.HasPrefix(line, []byte("@@")):
		return names, Exception
	}
	return appendRule(names, withoutComment(line))
}

func withoutComment(line []byte) []byte {
	for i := 1; i < len(line); i++ {
		afterBlank := line[i-1] == ' ' || line[i-1] == '\t'
		switch {
		case line[i] == '#' && !afterBlank && cosmeticRule.Match(line[i:]):
			return line
		case line[i] == '#', line[i] == '!' && afterBlank:
			return bytes.TrimSpace(line[:i])
		}
	}
	return line
}

func appendRule(names [][]byte, rule []byte) ([][]byte, Verdict) {
	if bytes.IndexByte(rule, '$') >= 0 {
		return names, Conditional
	}
	if blank := bytes.IndexFunc(rule, unicode.IsSpace); blank >= 0 && isAddress(rule[:blank]) {
		return appendHosts(names, rule[blank:])
	}
	if inner, ok := bytes.CutPrefix(rule, []byte("||")); ok {
		// Without the ^, a rule also matches longer names.
		if inner, ok := bytes.CutSuffix(bytes.TrimSuffix(inner, []byte("|")), []byte("^")); ok {
			rule = inner
		}
	}
	if name, ok := plainDomain(rule); ok {
		return append(names, name), Keys
	}
	return names, NotDomain
}

func appendHosts(names [][]byte, fields []byte) ([][]byte, Verdict) {
	before, malformed := len(names), false
	for field := range bytes.FieldsSeq(fields) {
		switch name, ok := plainDomain(field); {
		case ok && (bytes.Count(name, []byte(".")) > 1 || !localNames.Match(name)):
			names = append(names, name)
		case !ok && !isAddress(field):
			malformed = true
		}
	}
	switch {
	case malformed:
		return names, NotDomain
	case len(names) == before:
		return names, LocalName
	}
	return names, Keys
}

func isAddress(text []byte) bool {
	if string(text) == "0.0.0.0" || string(text) == "0" { // some lists shorten the former to the latter
		return true
	}
	_, err := netip.ParseAddr(string(text))
	return err == nil
}

// plainDomain returns text without its final dot, if it is a domain name and nothing else.
func plainDomain(text []byte) (name []byte, ok bool) {
	name = bytes.TrimSuffix(text, []byte("."))
	labelLen, numeric := 0, true
	for i := 0; i < len(name); i++ {
		labelLen++
		switch c := name[i]; {
		case (c|0x20)-'a' < 26, c == '-', c == '_':
			numeric = false
		case c-'0' < 10:
		case c == '.' && labelLen > 1:
			labelLen, numeric = 0, true
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRune(name[i:])
			if !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number, unicode.So) || r == utf8.RuneError {
				return nil, false
			}
			i, numeric = i+size-1, false
		default:
			return nil, false
		}
	}
	// A last label of digits alone makes an address or a number.
	return name, !numeric
}

// longestParent is four times what DNS allows. Without a limit, a long line would take quadratic time.
const longestParent = 1024

// Parent returns a name without its first label, if it has several.
func Parent(name []byte) (parent []byte, ok bool) {
	_, parent, ok = bytes.Cut(name[max(0, len(name)-longestParent-1):], []byte("."))
	return parent, ok
}
