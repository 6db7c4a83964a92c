package keylist

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
)

// The limits on a digest, in bytes.
const minDigest, maxDigest = 8, 64

func (p *parser) hashLine(line []byte) {
	start := len(p.arena)
	arena, ok := appendDigest(p.arena, line)
	if !ok {
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			p.note(emptyLine)
			return
		}
		if line[0] == '#' && (p.Comments || !p.KeepText) {
			p.note(commentLine)
			return
		}
		arena, ok = appendDigest(p.arena, line)
		if !ok {
			p.err = p.notDigest(line)
			return
		}
	}
	if n := len(arena) - start; p.DigestLen == 0 {
		p.DigestLen, p.digestAt = n, p.lines
	} else if n != p.DigestLen {
		p.err = otherDigest(n, p.DigestLen)
		return
	}
	p.arena, p.Keys = arena, append(p.Keys, arena[start:])
}

// notDigest does not quote the line, which may be a password.
func (p *parser) notDigest(line []byte) error {
	const problem = "not a hex digest with an optional :count"
	switch {
	case p.KeepText && line[0] == '#':
		return errors.New(problem + "; --skip-comments skips it; to look up the digest of each line, use --sha1")
	case p.KeepText:
		return errors.New(problem + "; to look up the digest of each line, use --sha1")
	case p.detected:
		return errors.New(problem + ", as other lines are; --format lines takes each line as it is")
	}
	return errors.New(problem)
}

func otherDigest(got, want int) error {
	return fmt.Errorf("a digest of %d hex digits, where the others have %d", 2*got, 2*want)
}

// appendDigest decodes a line that is a digest, with or without a count.
func appendDigest(dst, line []byte) (_ []byte, ok bool) {
	if colon := bytes.IndexByte(line, ':'); colon >= 0 {
		count := line[colon+1:]
		if len(count) == 0 || slices.ContainsFunc(count, func(c byte) bool { return c-'0' > 9 }) {
			return dst, false
		}
		line = line[:colon]
	}
	if len(line) < 2*minDigest || len(line) > 2*maxDigest {
		return dst, false
	}
	start := len(dst)
	dst = slices.Grow(dst, len(line)/2)[:start+len(line)/2]
	return dst, len(line)%2 == 0 && decodeHex(dst[start:], line)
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

// decodeHex fills dst from the start of src, and reports whether that was all hex. It takes half the time of package hex.
func decodeHex(dst, src []byte) bool {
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

// usualHashLines takes lines from chunk[at:] for as long as they are a digest of the known length,
// perhaps a count, and LF or CRLF. It returns where it stopped. Such lines need no search for their end.
func (p *parser) usualHashLines(chunk []byte, at int) int {
	size := p.DigestLen
	p.arena = slices.Grow(p.arena, (len(chunk)-at)/2)
	arena, keys, lines := p.arena, p.Keys, p.Lines
	for {
		end := at + 2*size
		if end+1 >= len(chunk) {
			break
		}
		if chunk[end] == ':' && chunk[end+1]-'0' <= 9 {
			for end++; end < min(len(chunk)-1, at+MaxLine) && chunk[end]-'0' <= 9; {
				end++
			}
		}
		if chunk[end] == '\r' && end+1 < len(chunk) {
			end++
		}
		digest := arena[len(arena):][:size]
		if chunk[end] != '\n' || !decodeHex(digest, chunk[at:]) {
			break
		}
		arena, keys = arena[:len(arena)+size], append(keys, digest)
		if p.KeepText {
			lines = append(lines, Line{chunk[at : end+1], len(keys)})
		}
		at = end + 1
	}
	p.lines += len(keys) - len(p.Keys)
	p.arena, p.Keys, p.Lines = arena, keys, lines
	return at
}
