package keytext

// The filter syntax of Adblock Plus, with what uBlock Origin and AdGuard have added.

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

var (
	// pageRule hides or changes parts of a page, as name##.banner does.
	pageRule = regexp.MustCompile(`^[^\s#]*(#@?[?$%]*#|\$\$\w+\[)`)
	// withOptions ends in options that only a filter list has.
	withOptions = regexp.MustCompile(`^\S*\$(\S*,)?~?(third-party|[13]p|script|image|domain=|popup|document|subdocument|xmlhttprequest|xhr|stylesheet|media|important|badfilter|removeparam)\S*$`)
)

func parseAdblock(_ *Reader, line []byte) (rule, bool) {
	switch {
	case hasPrefix(line, "||"):
		return parseAnchored(line[2:]), true
	case hasPrefix(line, "@@"):
		return rule{verdict: Exception}, true
	case bytes.IndexByte(line, '$') > 0 && withOptions.Match(line):
		return rule{verdict: Conditional}, true
	}
	if i := bytes.IndexByte(line, '#'); i > 0 && i < len(line)-1 && !isBlank(line[i-1]) && pageRule.Match(line) && !hasPrefix(line[i:], "## ") {
		return rule{verdict: Malformed}, true
	}
	return rule{}, false
}

// parseAnchored parses what follows the || of a rule.
func parseAnchored(text []byte) rule {
	// Without the ^, a rule also matches longer names.
	name, rest, anchored := bytes.Cut(text, []byte("^"))
	if anchored && len(rest) == 0 && !hasPrefix(name, ".") {
		return rule{text: name, subdomains: true}
	}
	rest, _ = cutField(before(bytes.TrimPrefix(rest, []byte("|")), '#'))
	switch {
	case anchored && hasPrefix(rest, "$"):
		if verdict := judgeOptions(rest[1:]); verdict != Keys {
			return rule{verdict: verdict}
		}
	case bytes.IndexByte(text, '$') >= 0 && (!anchored || len(rest) > 0):
		return rule{verdict: Conditional}
	case !anchored || len(rest) > 0:
		return rule{verdict: Malformed}
	}
	if hasPrefix(name, ".") {
		return rule{verdict: Malformed}
	}
	return rule{text: name, subdomains: true}
}

// judgeOptions says whether a rule with these options still blocks its whole name.
func judgeOptions(options []byte) Verdict {
	var all, oneType, narrowed bool
	for option := range bytes.SplitSeq(options, []byte(",")) {
		switch string(option) {
		case "badfilter":
			return Exception
		case "all":
			all = true
		case "important", "dnsrewrite=NXDOMAIN", "dnsrewrite=REFUSED", "dnsrewrite=0.0.0.0":
		case "document", "doc", "popup":
			oneType = true
		default:
			narrowed = narrowed || !hasPrefix(option, "reason=")
		}
	}
	if narrowed || oneType && !all {
		return Conditional
	}
	return Keys
}

// fileTypes end the names of files on the web, and no domain.
var fileTypes = strings.Fields(`ashx asp aspx axd bak bmp cfm cgi css dll exe flv gif gz htm html ico jpeg jpg js json jsp mjs old php png
	shtml svg swf txt wasm webm webp woff xml`)

// isFragment reports whether a valid name, on a line of its own in a filter list, is a part of a URL to look for.
func isFragment(name []byte) bool {
	if !LooksLikeDomain(name) || name[0] == '-' || name[0] == '_' {
		return true
	}
	return IsFileName(name)
}

// IsFileName reports whether a name ends as that of a file does.
func IsFileName(name []byte) bool {
	return slices.Contains(fileTypes, strings.ToLower(string(name[bytes.LastIndexByte(name, '.')+1:])))
}
