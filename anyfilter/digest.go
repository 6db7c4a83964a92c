package anyfilter

import (
	"crypto/sha1"
	"fmt"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/keytext"
)

// Digest names the function that made the digests of a list.
type Digest string

// The digests that [Filter.MatchDigest] computes.
const (
	SHA1 Digest = "sha1"
)

// Append appends the digest of text to dst, for probes in batches. For an unknown Digest, the error matches [blocked.ErrInvalid].
func (d Digest) Append(dst, text []byte) ([]byte, error) {
	if d != SHA1 {
		return dst, fmt.Errorf("%w: unknown digest %q", blocked.ErrInvalid, string(d))
	}
	sum := sha1.Sum(text)
	return append(dst, sum[:]...), nil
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
