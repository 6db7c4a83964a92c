package keytext

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"
)

// The limits on a digest, in bytes.
const (
	MinDigest = 8
	MaxDigest = 64
)

// RangePrefixLen is how many of a digest's hex digits a range file has as its name, as in Pwned Passwords.
const RangePrefixLen = 5

const signatureStart = "-----BEGIN PGP SIGNATURE"

// Digest decodes a line into r.Arena, and returns the digest.
func (r *Reader) Digest(line []byte) ([]byte, Reading) {
	line = bytes.TrimSpace(line)
	switch {
	case len(line) == 0:
		return nil, Reading{Verdict: Empty, Syntax: -1}
	case line[0] == '#':
		return nil, Reading{Verdict: Comment, Syntax: -1}
	case r.signature, hasPrefix(line, signatureStart):
		r.signature = !hasPrefix(line, "-----END PGP")
		fallthrough
	case hasPrefix(line, "-----BEGIN PGP SIGNED"), hasPrefix(line, "Hash: "):
		return nil, Reading{Verdict: Directive, Syntax: -1}
	}
	found, syntax := r.parse(line, firstDigestRow, len(Syntaxes))
	digits, start := found.text, len(r.Arena)
	if syntax == Range {
		if r.RangePrefix == "" {
			return nil, Reading{Verdict: Malformed, Syntax: Range}
		}
		var whole [2 * MaxDigest]byte
		digits = append(append(whole[:0], r.RangePrefix...), digits...)
	}
	arena, ok := AppendHex(r.Arena, digits)
	if !ok {
		return nil, Reading{Verdict: Malformed, Syntax: -1}
	}
	r.Arena = arena
	return arena[start:], Reading{Syntax: syntax, Count: found.count}
}

// AppendHex decodes text that is a digest in hex, and nothing else.
func AppendHex(dst, text []byte) (_ []byte, ok bool) {
	if len(text) < 2*MinDigest || len(text) > 2*MaxDigest || len(text)%2 != 0 {
		return dst, false
	}
	start := len(dst)
	dst = slices.Grow(dst, len(text)/2)[:start+len(text)/2]
	return dst, DecodeHex(dst[start:], text)
}

// cutCount splits a line at the colon before a count. It is no such line if it has a blank.
func cutCount(line []byte) (found rule, ok bool) {
	if bytes.IndexByte(line, ' ') >= 0 || bytes.IndexByte(line, '\t') >= 0 {
		return found, false
	}
	found.text, found.count, ok = bytes.Cut(line, []byte(":"))
	return found, !ok || IsDigits(found.count)
}

func parseDigest(_ *Reader, line []byte) (rule, bool) {
	found, ok := cutCount(line)
	return found, ok && len(found.text)%2 == 0
}

// parseRange takes the rest of a SHA-1 or an NTLM digest.
func parseRange(_ *Reader, line []byte) (rule, bool) {
	found, ok := cutCount(line)
	digits := RangePrefixLen + len(found.text)
	var rest [MaxDigest]byte
	return found, ok && (digits == 40 || digits == 32) && len(found.count) > 0 && DecodeHex(rest[:len(found.text)/2], found.text[1:])
}

// parseGNU parses the output of sha256sum and its like. A backslash comes first if the file's name has an escape.
func parseGNU(_ *Reader, line []byte) (rule, bool) {
	digits := bytes.TrimPrefix(before(before(line, ' '), '\t'), []byte(`\`))
	return rule{text: digits}, len(digits) >= 2*MinDigest && len(digits) < len(line)-1 && bytes.IndexByte(digits, '(') < 0
}

// parseBSD parses ALGORITHM (file) = digest. OpenSSL leaves out the first two blanks.
func parseBSD(_ *Reader, line []byte) (rule, bool) {
	equals := bytes.LastIndexByte(line, '=')
	if equals < 0 || bytes.IndexByte(line[:min(equals, 2*MinDigest)], '(') < 1 || !bytes.HasSuffix(bytes.TrimSpace(line[:equals]), []byte(")")) {
		return rule{}, false
	}
	return rule{text: bytes.TrimSpace(line[equals+1:])}, true
}

// hexPairs maps two hex digits, as a little-endian word, to their byte plus isHex; anything else to 0.
var hexPairs [1 << 16]uint16

const isHex = 0x100

func init() {
	const digits = "0123456789abcdefABCDEF"
	for _, high := range []byte(digits) {
		for _, low := range []byte(digits) {
			value, _ := hex.DecodeString(string([]byte{high, low}))
			hexPairs[uint16(high)|uint16(low)<<8] = isHex | uint16(value[0])
		}
	}
}

// DecodeHex fills dst from the start of src, and reports whether that was all hex. It takes half the time of package hex.
func DecodeHex(dst, src []byte) bool {
	all, src := uint16(isHex), src[:2*len(dst)]
	for ; len(dst) >= 4 && len(src) >= 8; dst, src = dst[4:], src[8:] {
		w := binary.LittleEndian.Uint64(src)
		a, b, c, d := hexPairs[uint16(w)], hexPairs[uint16(w>>16)], hexPairs[uint16(w>>32)], hexPairs[w>>48]
		dst[0], dst[1], dst[2], dst[3] = byte(a), byte(b), byte(c), byte(d)
		all &= a & b & c & d
	}
	for i := range dst {
		pair := hexPairs[binary.LittleEndian.Uint16(src[2*i:])]
		dst[i], all = byte(pair), all&pair
	}
	return all != 0
}
