package keylist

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

func (p *parser) domainLine(line []byte) {
	if name, ok := plainDomain(line); ok {
		p.Keys = append(p.Keys, name)
		return
	}
	line = bytes.TrimSpace(line)
	switch {
	case len(line) == 0:
		p.note(emptyLine)
	case line[0] == '#' || line[0] == '!' || line[0] == '[' && line[len(line)-1] == ']':
		p.note(commentLine)
	case bytes.HasPrefix(line, []byte("@@")):
		p.note(exceptionRule)
	default:
		rule, before := withoutComment(line), len(p.Keys)
		p.domainRule(rule)
		// In a list that only looks like domains, such as one of file names, this may be part of the key.
		if p.detected && len(p.Keys) > before && len(rule) < len(line) && line[len(rule)] == '#' && bytes.Equal(rule, p.Keys[before]) {
			p.note(cutKey)
		}
	}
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

func (p *parser) domainRule(rule []byte) {
	if bytes.IndexByte(rule, '$') >= 0 {
		p.note(optionsRule)
		return
	}
	if blank := bytes.IndexFunc(rule, unicode.IsSpace); blank >= 0 && isAddress(rule[:blank]) {
		p.hostNames(rule[blank:])
		return
	}
	if inner, ok := bytes.CutPrefix(rule, []byte("||")); ok {
		// Without the ^, a rule also matches longer names.
		inner, ok = bytes.CutSuffix(bytes.TrimSuffix(inner, []byte("|")), []byte("^"))
		if ok {
			rule = inner
		}
	}
	if name, ok := plainDomain(rule); ok {
		p.Keys = append(p.Keys, name)
	} else {
		p.note(notDomain)
	}
}

func (p *parser) hostNames(names []byte) {
	before, malformed := len(p.Keys), false
	for field := range bytes.FieldsSeq(names) {
		switch name, ok := plainDomain(field); {
		case ok && (bytes.Count(name, []byte(".")) > 1 || !localNames.Match(name)):
			p.Keys = append(p.Keys, name)
		case !ok && !isAddress(field):
			malformed = true
		}
	}
	if malformed {
		p.note(notDomain)
	} else if len(p.Keys) == before {
		p.note(localName)
	}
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

// looksLikeDomain is stricter than plainDomain, since any word is a valid name.
func looksLikeDomain(name []byte) bool {
	dot := bytes.LastIndexByte(name, '.')
	top := name[dot+1:]
	return dot > 0 && len(top) >= 2 && (!bytes.ContainsAny(top, "0123456789-_") || bytes.HasPrefix(bytes.ToLower(top), []byte("xn--")))
}
