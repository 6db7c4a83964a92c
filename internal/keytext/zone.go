package keytext

// Response policy zones (Vixie and Schryver), in the zone file syntax of RFC 1035.

import (
	"bytes"
	"strings"
)

// zone is what the earlier lines of a zone file have set. Names have no final dot.
type zone struct {
	apex   string // the zone's own name, which is no part of the names that it blocks
	origin string // what follows a relative name
	begun  bool   // there has been an SOA record
	open   bool   // inside the brackets of the SOA record
}

func parseZone(r *Reader, line []byte) (rule, bool) {
	line = bytes.TrimSpace(before(line, ';'))
	if r.zone.open {
		r.zone.open = bytes.IndexByte(line, ')') < 0
		return rule{verdict: Directive}, true
	}
	owner, rest := cutField(line)
	switch {
	case len(rest) == 0:
		return rule{}, false
	case string(owner) == "$TTL":
		return rule{verdict: Directive}, true
	case string(owner) == "$ORIGIN":
		r.zone.setOrigin(rest)
		return rule{verdict: Directive}, true
	}
	kind, data := cutRecord(rest)
	if r.indented {
		if own, ownData := cutRecord(line); own != "" { // it goes on with the owner of the line before
			owner, kind, data = nil, own, ownData
		}
	}
	switch {
	case kind == "", kind == "SOA" && !bytes.Contains(line, []byte("SOA")): // MayChange looks for capitals
		return rule{}, false
	case kind == "SOA":
		r.zone.begin(owner, data)
		return rule{verdict: Directive}, true
	case len(owner) == 0 || string(owner) == "@" || kind == "NS" && strings.EqualFold(r.zone.absolute(owner), r.zone.apex):
		return rule{verdict: Directive}, true
	case kind == "NS":
		return rule{verdict: NoBlock}, true
	case kind == "CNAME" && (hasFold(data, "rpz-passthru.") || hasFold(data, "rpz-tcp-only.")):
		return rule{verdict: Exception}, true
	}
	name := r.resolve(owner)
	// These triggers are for the addresses in an answer, or for name servers and clients.
	if top := name[bytes.LastIndexByte(name, '.')+1:]; hasFold(top, "rpz-") {
		return rule{verdict: NoBlock}, true
	}
	// An older way to write rpz-passthru.
	if kind == "CNAME" && bytes.EqualFold(bytes.TrimSuffix(data, []byte(".")), name) {
		return rule{verdict: Exception}, true
	}
	return rule{text: name, zoneKept: r.zone.begun && r.zone.apex == "" && owner[len(owner)-1] == '.'}, true
}

// cutRecord skips a time and a class. kind is empty unless a known type of record, and its data, follow.
func cutRecord(text []byte) (kind string, data []byte) {
	for range 3 {
		var field []byte
		field, text = cutField(text)
		if len(text) == 0 {
			break
		}
		for _, kind := range []string{"CNAME", "A", "AAAA", "TXT", "NS", "SOA"} {
			if len(field) == len(kind) && hasFold(field, kind) {
				return kind, text
			}
		}
		if field[0]-'0' > 9 && (len(field) != 2 || !hasFold(field, "IN")) {
			break
		}
	}
	return "", nil
}

func hasFold(text []byte, prefix string) bool {
	return hasPrefix(text, prefix) || len(text) >= len(prefix) && text[0]|0x20 == prefix[0]|0x20 && bytes.EqualFold(text[:len(prefix)], []byte(prefix))
}

func (z *zone) absolute(name []byte) string {
	text, isAbsolute := strings.CutSuffix(string(name), ".")
	switch {
	case text == "@" || len(name) == 0:
		return z.origin
	case isAbsolute || z.origin == "":
		return text
	}
	return text + "." + z.origin
}

func (z *zone) setOrigin(name []byte) {
	z.origin = z.absolute(name)
	if z.apex == "" {
		z.apex = z.origin
	}
}

func (z *zone) begin(owner, data []byte) {
	z.apex, z.begun = z.absolute(owner), true
	z.open = bytes.IndexByte(data, '(') >= 0 && bytes.IndexByte(data, ')') < 0
}

// resolve returns an owner's name in full, and then without the zone's.
func (r *Reader) resolve(owner []byte) []byte {
	z := &r.zone
	name, isAbsolute := bytes.CutSuffix(owner, []byte("."))
	if !isAbsolute && z.origin == z.apex {
		return name
	}
	if !isAbsolute && z.origin != "" {
		start := len(r.Arena)
		r.Arena = append(append(append(r.Arena, name...), '.'), z.origin...)
		name = r.Arena[start:]
	}
	if dot := len(name) - len(z.apex) - 1; z.apex != "" && dot > 0 && name[dot] == '.' && hasFold(name[dot+1:], z.apex) {
		return name[:dot]
	}
	return name
}
