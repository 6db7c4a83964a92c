package anyfilter

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/crypto/md4" //nolint:staticcheck // NTLM is defined by it

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/keytext"
)

// Digest names the function that made the digests of a list.
type Digest string

// The digests that [Filter.MatchDigest] computes.
const (
	SHA1   Digest = "sha1"
	SHA256 Digest = "sha256"
	MD5    Digest = "md5"
	// NTLM is MD4 of the text in UTF-16LE. A byte that is no part of valid UTF-8 counts as a character of Latin-1.
	NTLM Digest = "ntlm"
)

// Append appends the digest of text to dst, for probes in batches. For an unknown Digest, the error matches [blocked.ErrInvalid].
func (d Digest) Append(dst, text []byte) ([]byte, error) {
	switch d {
	case SHA1:
		sum := sha1.Sum(text)
		return append(dst, sum[:]...), nil
	case SHA256:
		sum := sha256.Sum256(text)
		return append(dst, sum[:]...), nil
	case MD5:
		sum := md5.Sum(text)
		return append(dst, sum[:]...), nil
	case NTLM:
		return append(dst, ntlm(text)...), nil
	}
	return dst, fmt.Errorf("%w: unknown digest %q; there are %s, %s, %s and %s", blocked.ErrInvalid, string(d), SHA1, SHA256, MD5, NTLM)
}

func ntlm(text []byte) []byte {
	wide := make([]byte, 0, 2*len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			r = rune(text[0])
		}
		var units [2]uint16
		for _, unit := range utf16.AppendRune(units[:0], r) {
			wide = binary.LittleEndian.AppendUint16(wide, unit)
		}
		text = text[size:]
	}
	sum := md4.New()
	_, _ = sum.Write(wide) // a hash never fails
	return sum.Sum(nil)
}

// MatchDigest reports whether the filter may contain the digest of text, which is taken exactly as it is.
// If the command built the filter from anything but digests of that length, the error matches [blocked.ErrIncompatible].
func (f *Filter) MatchDigest(digest Digest, text string) (bool, error) {
	f.live()
	var buf [keytext.MaxDigest]byte
	sum, err := digest.Append(buf[:0], keyhash.AsBytes(text))
	switch {
	case err != nil:
		return false, err
	case f.keyless:
		return false, errNoSecret
	case f.format.Recorded && (f.format.Type != keytext.Digest || f.format.DigestLen != 0 && f.format.DigestLen != len(sum)):
		return false, fmt.Errorf("%w: %s digests have %d bytes, and the filter has %s", blocked.ErrIncompatible, digest, len(sum), f.format)
	}
	return f.Contains(sum), nil
}
