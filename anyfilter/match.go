package anyfilter

import (
	"bytes"
	"fmt"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/keytext"
)

var (
	errNoSecret  = fmt.Errorf("%w: the filter was opened without its secret, and cannot hash keys", blocked.ErrSecret)
	errNotLine   = fmt.Errorf("%w: the text is not one line: it is empty, has a line break, or is longer than %d MiB", blocked.ErrInvalid, keytext.MaxLine>>20)
	errNotDigest = fmt.Errorf("%w: the text is not a hex digest with an optional :count, nor a line of a manifest", blocked.ErrInvalid)
)

// Match reports whether the filter may contain the key that text stands for, as blocked check --key does.
// It reads text as one line of a list in the filter's key format:
//
//   - "lines": the text itself, or without the blanks round it if the filter was built with --trim.
//   - "domains": a name, with or without its final dot, or a rule of a block list. Any name of the rule may match.
//   - "hashes": a digest in hex, in either case, or a line of sha256sum or the like.
//
// If text is no key of that format, the error matches [blocked.ErrInvalid]. It never quotes the text, which may be a password.
func (f *Filter) Match(text string) (bool, error) { return f.match(text, f.Contains) }

// MatchParents is [Filter.Match] for a domain and each of its parents, as blocked check --key --parents is:
// "a.b.example" also matches "b.example" and "example". Each of those probes can be a false positive.
// For a filter of digests, the error matches [blocked.ErrIncompatible].
func (f *Filter) MatchParents(name string) (bool, error) {
	if f.format.Type == keytext.Digest {
		return false, fmt.Errorf("%w: only a domain has parents, and the filter has %s", blocked.ErrIncompatible, f.format)
	}
	return f.match(name, f.containsOrParent)
}

func (f *Filter) containsOrParent(name []byte) bool {
	for more := true; more; name, more = keytext.Parent(name) {
		if f.Contains(name) {
			return true
		}
	}
	return false
}

func (f *Filter) match(text string, contains func(key []byte) bool) (bool, error) {
	f.live()
	line := keytext.TrimBOM(keyhash.AsBytes(text))
	switch {
	case f.keyless:
		return false, errNoSecret
	case len(line) == 0 || len(line) > keytext.MaxLine || bytes.IndexByte(line, '\n') >= 0 || bytes.IndexByte(line, '\r') >= 0:
		return false, errNotLine
	case f.format.Type == keytext.Digest:
		return f.matchHex(line)
	case f.format.Type == keytext.Domain:
		return matchDomains(line, contains)
	case f.format.Trim == keytext.TrimNone:
		return contains(line), nil
	}
	trimmed := bytes.TrimSpace(line)
	if f.format.Trim == keytext.TrimSome && len(trimmed) < len(line) {
		return contains(line) || len(trimmed) > 0 && contains(trimmed), nil
	} else if len(trimmed) == 0 {
		return false, errNotLine
	}
	return contains(trimmed), nil
}

func matchDomains(line []byte, contains func(name []byte) bool) (bool, error) {
	if name, ok := keytext.PlainDomain(line); ok { // the usual case needs no reader, and so no allocation
		return contains(name), nil
	}
	names, reading := new(keytext.Reader).AppendDomains(nil, line)
	if len(names) == 0 {
		return false, fmt.Errorf("%w: the text is %s", blocked.ErrInvalid, reading.Verdict)
	}
	for _, name := range names {
		if contains(name) {
			return true, nil
		}
	}
	return false, nil
}

func (f *Filter) matchHex(line []byte) (bool, error) {
	var buf [keytext.MaxDigest]byte
	digest, ok := keytext.AppendHex(buf[:0], line)
	if !ok {
		digest, _ = new(keytext.Reader).Digest(line)
	}
	switch want := f.format.DigestLen; {
	case digest == nil:
		return false, errNotDigest
	case want != 0 && len(digest) != want:
		return false, fmt.Errorf("%w: a digest of %d hex digits, where the filter's have %d", blocked.ErrInvalid, 2*len(digest), 2*want)
	}
	return f.Contains(digest), nil
}
