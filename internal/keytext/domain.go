package keytext

import (
	"bytes"
	"net/netip"
	"regexp"
	"unicode"
	"unicode/utf8"
)

// AppendDomains appends the names that a line of a block list blocks. A malformed line may give some all the same.
func (r *Reader) AppendDomains(names [][]byte, line []byte) ([][]byte, Reading) {
	if name, ok := PlainDomain(line); ok && !r.Adblock && !r.zone.open {
		return append(names, name), Reading{Syntax: Names}
	}
	r.indented = len(line) > 0 && isBlank(line[0])
	line = bytes.TrimSpace(line)
	switch {
	case len(line) == 0:
		return names, Reading{Verdict: Empty, Syntax: -1}
	case IsComment(line), line[0] == '[' && line[len(line)-1] == ']':
		return names, Reading{Verdict: Comment, Syntax: -1}
	}
	more, reading := r.appendRule(names, line)
	if reading.Verdict == Malformed && bytes.ContainsFunc(line, isOddSpace) { // as text that was copied from a web page has
		return r.appendRule(names, bytes.Join(bytes.Fields(line), []byte(" ")))
	}
	return more, reading
}

func isOddSpace(r rune) bool { return r != ' ' && r != '\t' && unicode.IsSpace(r) }

func (r *Reader) appendRule(names [][]byte, line []byte) ([][]byte, Reading) {
	found, syntax := r.parse(line, 0, firstDigestRow)
	reading := Reading{Verdict: found.verdict, Syntax: syntax, Subdomains: found.subdomains, ZoneKept: found.zoneKept}
	switch {
	case found.verdict != Keys:
	case found.separator == ' ':
		names = appendHosts(names, found.text, &reading)
	case found.separator == 0:
		names = appendName(names, found.text, &reading)
	default:
		for field := range bytes.SplitSeq(found.text, []byte{found.separator}) {
			names = appendName(names, field, &reading)
		}
	}
	return names, reading
}

// IsComment knows the comments of every block list, in a line that starts with no blank.
func IsComment(line []byte) bool {
	return len(line) > 0 && (line[0] == '#' || line[0] == '!' || line[0] == ';' || hasPrefix(line, "//"))
}

func appendName(names [][]byte, text []byte, reading *Reading) [][]byte {
	text, wild := cutWildcard(text)
	name, ok := PlainDomain(text)
	if !ok {
		reading.Verdict = Malformed
		return names
	}
	reading.Subdomains = reading.Subdomains || wild
	return append(names, name)
}

// cutWildcard removes the start of *.name, +.name or .name.
func cutWildcard(text []byte) (name []byte, found bool) {
	switch {
	case hasPrefix(text, "*."), hasPrefix(text, "+."):
		return text[2:], true
	case hasPrefix(text, "."):
		return text[1:], true
	}
	return text, false
}

func parseName(r *Reader, line []byte) (rule, bool) {
	text := withoutComment(line)
	if _, ok := PlainDomain(text); !ok {
		return rule{}, false
	}
	if r.Adblock && isFragment(text) {
		return rule{verdict: Malformed}, true
	}
	return rule{text: text}, true
}

func parseWildcard(r *Reader, line []byte) (rule, bool) {
	name, ok := cutWildcard(line)
	if !ok {
		return rule{}, false
	}
	name = withoutComment(name)
	if r.Adblock && (line[0] == '.' || isFragment(name)) || hasPrefix(name, ".") {
		return rule{verdict: Malformed}, true
	}
	return rule{text: name, subdomains: true}, true
}

func withoutComment(line []byte) []byte {
	for i := 1; i < len(line); i++ {
		if c := line[i]; c == '#' || (c == '!' || c == ';') && isBlank(line[i-1]) {
			return bytes.TrimSpace(line[:i])
		}
	}
	return line
}

func parseHosts(_ *Reader, line []byte) (rule, bool) {
	if c := line[0]; c-'0' > 9 && c != ':' && bytes.IndexByte(line[:min(len(line), 5)], ':') < 0 {
		return rule{}, false
	}
	address, names := cutField(line)
	if len(names) == 0 || !IsAddress(address) {
		return rule{}, false
	}
	return rule{text: before(names, '#'), separator: ' '}, true
}

// localNames are the names by which a hosts file describes its own machine.
var localNames = regexp.MustCompile(`^(?i:localhost[46]?(\.localdomain[46]?)?|local|broadcasthost|ip6-[a-z]+)\.?$`)

func isLocal(name []byte) bool {
	if len(name) < len("local") {
		return false
	}
	start := string([]byte{name[0] | 0x20, name[1] | 0x20, name[2] | 0x20})
	return (start == "loc" || start == "bro" || start == "ip6") && localNames.Match(name)
}

func appendHosts(names [][]byte, fields []byte, reading *Reading) [][]byte {
	start := len(names)
	for len(fields) > 0 && fields[0] != '!' {
		var field []byte
		field, fields = cutField(fields)
		if !isLocal(field) && (field[0]-'0' > 9 && field[0] != ':' || !IsAddress(field)) {
			names = appendName(names, field, reading)
		}
	}
	if len(names) == start && reading.Verdict == Keys {
		reading.Verdict = LocalName
	}
	return names
}

// IsAddress reports whether text is an IP address.
func IsAddress(text []byte) bool {
	switch string(text) {
	case "0.0.0.0", "127.0.0.1", "0": // some lists shorten the first to the last
		return true
	}
	if len(text) == 0 || text[len(text)-1]-'0' > 9 && bytes.IndexByte(text, ':') < 0 {
		return false
	}
	_, err := netip.ParseAddr(string(text))
	return err == nil
}

// PlainDomain returns text without its final dot, if it is a domain name and nothing else.
func PlainDomain(text []byte) (name []byte, ok bool) {
	name = text
	if len(name) > 0 && name[len(name)-1] == '.' {
		name = name[:len(name)-1]
	}
	label := 0 // where the last one starts
	for i := 0; i < len(name); i++ {
		switch c := name[i]; {
		case inLabel[c]:
		case c == '.' && i > label:
			label = i + 1
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRune(name[i:])
			if !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number, unicode.So) || r == utf8.RuneError {
				return nil, false
			}
			i += size - 1
		default:
			return nil, false
		}
	}
	// A last label of digits alone makes an address or a number.
	return name, label < len(name) && !IsDigits(name[label:])
}

var inLabel = func() (set [256]bool) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_") {
		set[c] = true
	}
	return set
}()

// LooksLikeDomain is stricter than PlainDomain, since any word is a valid name.
func LooksLikeDomain(name []byte) bool {
	dot := bytes.LastIndexByte(name, '.')
	top := name[dot+1:]
	return dot > 0 && len(top) >= 2 && (!bytes.ContainsAny(top, "0123456789-_") || hasPrefix(bytes.ToLower(top), "xn--"))
}

// longestParent is four times what DNS allows. Without a limit, a long line would take quadratic time.
const longestParent = 1024

// Parent returns a name without its first label, if it has several.
func Parent(name []byte) (parent []byte, ok bool) {
	_, parent, ok = bytes.Cut(name[max(0, len(name)-longestParent-1):], []byte("."))
	return parent, ok
}
