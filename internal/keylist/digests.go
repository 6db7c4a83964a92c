package keylist

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/blocked/blocked/internal/keytext"
)

func (p *parser) takeDigest(text []byte) {
	digest, reading := p.reader.Digest(text)
	switch verdict := reading.Verdict; {
	case verdict == keytext.Malformed, verdict == keytext.Comment && (p.Place != InLines || p.Use == Queries && !p.Comments):
		p.err = p.notDigest(reading)
		return
	case verdict != keytext.Keys:
		p.note(remarkOf[verdict])
		return
	case p.DigestLen == 0:
		p.DigestLen, p.digestAt = len(digest), p.lines
	case len(digest) != p.DigestLen:
		p.err = otherDigest(len(digest), p.DigestLen)
		return
	}
	p.syntaxes |= 1 << reading.Syntax
	switch {
	case p.MinCount > 0 && len(reading.Count) == 0:
		p.err = errors.New("--min-count needs a :count after each digest, and this one has none")
	case p.MinCount > 0 && isBelow(reading.Count, p.MinCount):
		p.note(rareDigest)
	default:
		p.Keys = append(p.Keys, digest)
	}
}

func isBelow(digits []byte, limit uint64) bool {
	var count uint64
	for _, digit := range digits {
		if count > (math.MaxUint64-uint64(digit-'0'))/10 {
			return false
		}
		count = 10*count + uint64(digit-'0')
	}
	return count < limit
}

// notDigest does not quote the line, which may be a password.
func (p *parser) notDigest(reading keytext.Reading) error {
	const problem = "not a hex digest with an optional :count, nor a line of a manifest"
	switch {
	case reading.Syntax == keytext.Range:
		return errors.New("this is a line of a range file, whose name is the first five digits of its digests, and this list has no such name; " +
			"name the range files or their folder, in place of a pipe or one joined file")
	case p.Use == Queries && reading.Verdict == keytext.Comment:
		return errors.New(problem + "; --skip-comments skips it; to look up the digest of each line, use --sha1 or --digest")
	case p.Use == Queries:
		return errors.New(problem + "; to look up the digest of each line, use --sha1 or --digest")
	case p.guesses() && !p.Inherited:
		return errors.New(problem + ", as other lines are; remove it, or make it a comment with #")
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
	p.reader.Arena = slices.Grow(p.reader.Arena, (len(chunk)-at)/2)
	arena, keys, lines := p.reader.Arena, p.Keys, p.Lines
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
		if p.Use != Keys {
			lines = append(lines, Line{chunk[at : end+1], len(keys)})
		}
		at = end + 1
	}
	p.lines += len(keys) - len(p.Keys)
	p.reader.Arena, p.Keys, p.Lines = arena, keys, lines
	return at
}
