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
		if line = bytes.TrimSpace(line); len(line) == 0 {
			p.note(emptyLine)
			return
		}
		if line[0] == '#' && (p.Comments || !p.KeepText) {
			p.note(commentLine)
			return
		}
		if arena, ok = appendDigest(p.arena, line); !ok {
			p.err = p.notDigest()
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
func (p *parser) notDigest() error {
	const problem = "not a hex digest with an optional :count"
	switch {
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
	var bad uint64
	for ; len(line) >= 8; line = line[8:] {
		decoded, invalid := decodeEight(binary.LittleEndian.Uint64(line))
		dst, bad = binary.LittleEndian.AppendUint32(dst, decoded), bad|invalid
	}
	if len(line) == 0 {
		return dst, bad == 0
	}
	dst, err := hex.AppendDecode(dst, line)
	return dst, bad == 0 && err == nil
}

// decodeEight decodes eight hex digits at once; invalid is not 0 if a byte is none.
func decodeEight(w uint64) (decoded uint32, invalid uint64) {
	const each = 0x0101010101010101
	// Adding 0x80−c to a 7-bit byte sets its top bit if the byte is at least c.
	lower := w | 0x20*each
	digit := (w + (0x80-'0')*each) &^ (w + (0x7f-'9')*each)
	letter := (lower + (0x80-'a')*each) &^ (lower + (0x7f-'f')*each)
	x := w&(0x0f*each) + w>>6&each*9
	x = (x<<4 | x>>8) & 0x00ff00ff00ff00ff
	x = (x | x>>8) & 0x0000ffff0000ffff
	return uint32(x | x>>16), (w | ^(digit | letter)) & (0x80 * each)
}
