package keytext

// The configuration files of the resolvers dnsmasq and Unbound.

import "bytes"

// parseDnsmasq parses option=/name/name/target.
func parseDnsmasq(_ *Reader, line []byte) (rule, bool) {
	equals := bytes.IndexByte(line[:min(len(line), len("--address="))], '=')
	if equals < 0 || !hasPrefix(line[equals:], "=/") {
		return rule{}, false
	}
	value, _ := cutField(line[equals+2:])
	last := bytes.LastIndexByte(value, '/')
	if last < 0 {
		return rule{}, false
	}
	switch string(bytes.TrimPrefix(line[:equals], []byte("--"))) {
	case "address":
	case "local", "server":
		if last < len(value)-1 { // the name is sent on, to that server or the usual ones
			return rule{verdict: NoBlock}, true
		}
	case "ipset", "nftset":
		return rule{verdict: NoBlock}, true
	default:
		return rule{}, false
	}
	return rule{text: value[:last], separator: '/', subdomains: true}, true
}

func parseUnbound(_ *Reader, line []byte) (rule, bool) {
	if hasPrefix(line, "server:") {
		line = bytes.TrimSpace(line[len("server:"):])
		if len(line) == 0 || line[0] == '#' {
			return rule{verdict: Directive}, true
		}
	}
	isZone := hasPrefix(line, "local-zone:")
	if !isZone && !hasPrefix(line, "local-data:") {
		return rule{}, false
	}
	name, rest := cutField(bytes.TrimSpace(line[len("local-zone:"):]))
	found := rule{text: unquoted(name), subdomains: isZone}
	if !isZone {
		return found, true
	}
	switch kind, _ := cutField(before(rest, '#')); string(unquoted(kind)) {
	case "always_null", "always_nxdomain", "always_nodata", "always_refuse", "always_deny",
		"deny", "refuse", "static", "redirect", "inform_deny", "inform_redirect":
		return found, true
	}
	return rule{verdict: NoBlock}, true
}

func unquoted(text []byte) []byte {
	if len(text) > 0 && (text[0] == '"' || text[0] == '\'') {
		text = text[1:]
	}
	if n := len(text); n > 0 && (text[n-1] == '"' || text[n-1] == '\'') {
		text = text[:n-1]
	}
	return text
}
