package keylist

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/blocked/blocked/internal/keytext"
)

func (p *parser) hashLine(line []byte) {
	start := len(p.arena)
	arena, ok := keytext.AppendDigest(p.arena, line)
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
		arena, ok = keytext.AppendDigest(p.arena, line)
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
		if chunk[end] != '\n' || !keytext.DecodeHex(digest, chunk[at:]) {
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
