package keylist

import (
	"bytes"

	"github.com/blocked/blocked/internal/keytext"
)

var remarkOf = [...]remark{
	keytext.Empty: emptyLine, keytext.Comment: commentLine, keytext.LocalName: localName,
	keytext.Exception: exceptionRule, keytext.Conditional: optionsRule, keytext.NotDomain: notDomain,
}

func (p *parser) domainLine(line []byte) {
	before := len(p.Keys)
	var verdict keytext.Verdict
	p.Keys, verdict = keytext.AppendDomains(p.Keys, line)
	if verdict != keytext.Keys {
		p.note(remarkOf[verdict])
	} else if name := p.Keys[before]; p.detected && len(name) < len(line) {
		// In a list that only looks like domains, such as one of file names, this may be part of the key.
		if rest, ok := bytes.CutPrefix(bytes.TrimSpace(line), name); ok && bytes.HasPrefix(rest, []byte("#")) {
			p.note(cutKey)
		}
	}
}

// looksLikeDomain is stricter than plainDomain, since any word is a valid name.
func looksLikeDomain(name []byte) bool {
	dot := bytes.LastIndexByte(name, '.')
	top := name[dot+1:]
	return dot > 0 && len(top) >= 2 && (!bytes.ContainsAny(top, "0123456789-_") || bytes.HasPrefix(bytes.ToLower(top), []byte("xn--")))
}
