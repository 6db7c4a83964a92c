package keytext

import (
	"bytes"
	"regexp"
	"slices"
)

// Syntax is one way in which a line holds domains or a digest. No line fits two.
type Syntax struct {
	Name, Example string
	Type          Type
	// Header, if set, matches a line that declares a whole list to be in this syntax.
	Header *regexp.Regexp
	// parse is given a line without the blanks round it.
	parse func(r *Reader, line []byte) (rule, bool)
}

// Syntaxes has a row for each. Detection, parsing, help and errors all come from it.
var Syntaxes = []Syntax{
	{"hosts", "0.0.0.0 ads.example", Domain, nil, parseHosts},
	{"adblock", "||ads.example^$important", Domain, regexp.MustCompile(`(?i)^\[(adblock|ublock|adguard)[^\]]*\]$`), parseAdblock},
	{"dnsmasq", "address=/ads.example/#", Domain, nil, parseDnsmasq},
	{"unbound", `local-zone: "ads.example." always_null`, Domain, nil, parseUnbound},
	{"rpz", "ads.example CNAME .", Domain, regexp.MustCompile(`^\$TTL\s+\d`), parseZone},
	{"wildcards", "*.ads.example", Domain, nil, parseWildcard},
	{"names", "ads.example", Domain, nil, parseName},
	{"digests", "f97c5d29941bfb1b2fdab0874906ab82:12", Digest, nil, parseDigest},
	{"range", "CDCDC4928012781A5F1A2A77CBB5398E106:3", Digest, nil, parseRange},
	{"gnu", "f97c5d29941bfb1b2fdab0874906ab82  one.txt", Digest, nil, parseGNU},
	{"bsd", "MD5 (one.txt) = f97c5d29941bfb1b2fdab0874906ab82", Digest, nil, parseBSD},
}

// The rows that have a part of their own in detection, or a fast path.
var (
	Adblock        = row("adblock")
	RPZ            = row("rpz")
	Names          = row("names")
	Digests        = row("digests")
	Range          = row("range")
	firstDigestRow = Digests
)

func row(name string) int {
	return slices.IndexFunc(Syntaxes, func(s Syntax) bool { return s.Name == name })
}

// rule is what a syntax finds in a line.
type rule struct {
	verdict Verdict
	// text is the hex digits, or one name, or several with a separator between them.
	text       []byte
	separator  byte
	count      []byte
	subdomains bool
	zoneKept   bool
}

// Reading says what a line was.
type Reading struct {
	Verdict Verdict
	// Syntax is a row of Syntaxes, or -1 for a line that is in none, such as a comment.
	Syntax int
	// Subdomains is true if the rule also covers the names below its own.
	Subdomains bool
	// ZoneKept is true of an absolute name in a zone that does not give its own, which the name may end in.
	ZoneKept bool
	// Count is the digits that follow a digest, if any.
	Count []byte
}

// Context is what a line's meaning can take from the rest of its list. The zero Context is that of a line on its own.
type Context struct {
	// Adblock makes a bare line a part of a URL, unless it can only be a domain.
	Adblock bool
	// RangePrefix is the digits that the name of a range file stands for.
	RangePrefix string

	zone      zone
	signature bool // inside a PGP signature
}

// MayChange reports whether reading the lines of chunk, as that type, can change c. If not, they need no order.
func (c *Context) MayChange(chunk []byte, t Type) bool {
	has := func(text string) bool { return bytes.Contains(chunk, []byte(text)) }
	switch t {
	case Domain:
		return c.zone.open || has("$ORIGIN") || has("SOA")
	case Digest:
		return c.signature || bytes.IndexByte(chunk, '-') >= 0 && has(signatureStart)
	}
	return false
}

// Reader turns the lines of one list into keys.
type Reader struct {
	Context
	// Arena holds the keys that are not in their line as they stand.
	Arena []byte

	indented bool
}

// parse finds the line's syntax among some rows.
func (r *Reader) parse(line []byte, from, to int) (rule, int) {
	for i := from; i < to; i++ {
		if found, ok := Syntaxes[i].parse(r, line); ok {
			return found, i
		}
	}
	return rule{verdict: Malformed}, -1
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// cutField splits text at its first run of blanks.
func cutField(text []byte) (field, rest []byte) {
	end := 0
	for end < len(text) && !isBlank(text[end]) {
		end++
	}
	next := end
	for next < len(text) && isBlank(text[next]) {
		next++
	}
	return text[:end], text[next:]
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// before returns text up to the first c, or all of it.
func before(text []byte, c byte) []byte {
	if i := bytes.IndexByte(text, c); i >= 0 {
		return text[:i]
	}
	return text
}

// IsDigits reports whether text is one or more decimal digits.
func IsDigits(text []byte) bool {
	for _, c := range text {
		if c-'0' > 9 {
			return false
		}
	}
	return len(text) > 0
}
