package keylist

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/blocked/blocked/internal/keytext"
)

// sampleSize is how much of a list decides its format, or a table's layout.
const sampleSize = 128 << 10

var tableName = regexp.MustCompile(`(?i)\.[ct]sv(\.gz|\.zst)?$`)

// usualDigests are the sizes of MD5, SHA-1 and the SHA-2 family. Shorter hex is more likely an ID.
var usualDigests = []int{16, 20, 28, 32, 48, 64}

// detect guesses a list's format from its start. It returns Detect if that has only comments and empty lines.
func detect(name string, sample []byte) Format {
	var lines, digests, domains int
	var adblockComment, adblockRule bool
	var p parser
	for s := newSplitter(sample); s.more(); {
		_, line := s.next()
		line = bytes.TrimSpace(line)
		if len(line) == 0 || line[0] == '#' {
			continue
		}
		p.reset(Options{}, false)
		p.domainLine(line)
		if p.noted[commentLine].count > 0 {
			adblockComment = true
			continue
		}
		lines++
		if digest, ok := keytext.AppendDigest(nil, line); ok && slices.Contains(usualDigests, len(digest)) {
			digests++
		}
		isRule := bytes.HasPrefix(bytes.TrimPrefix(line, []byte("@@")), []byte("||")) && bytes.Contains(line, []byte("."))
		hasDomain := slices.ContainsFunc(p.Keys, looksLikeDomain)
		adblockRule = adblockRule || isRule && hasDomain
		if isRule || hasDomain || p.noted[localName].count > 0 {
			domains++
		}
	}
	switch {
	case lines == 0 && adblockComment:
		return Lines
	case lines == 0:
		return Detect
	case tableName.MatchString(name):
		return CSV
	case 2*digests > lines:
		return Hashes
	case 5*domains >= 4*lines, adblockRule && (adblockComment || 2*domains > lines):
		return Domains
	case grids(sample)[0].isTable():
		return CSV
	}
	return Lines
}
