package container

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/blocked/blocked/internal/errs"
)

// MaxMetadata is the limit on metadata as saved: its text, and 8 bytes for each pair.
const MaxMetadata = 64 << 10

// ReservedPrefix starts the metadata keys that belong to the format.
const ReservedPrefix = "blocked."

// Each part of a growing window records the rate of the whole, and how many parts there are.
const (
	MetaTotalRate = ReservedPrefix + "total-rate"
	MetaParts     = ReservedPrefix + "windows"
)

// Metadata is the user's string pairs. A value is never changed once made, so filters may share it.
type Metadata map[string]string

// NewMetadata checks and copies pairs.
func NewMetadata(pairs map[string]string) (Metadata, error) {
	if n := Metadata(pairs).encodedLen(); n > MaxMetadata {
		return nil, fmt.Errorf("%w: metadata takes %d bytes, and the limit is %d", errs.ErrInvalid, n, MaxMetadata)
	}
	for key, value := range pairs {
		if !utf8.ValidString(key) || !utf8.ValidString(value) {
			return nil, fmt.Errorf("%w: the metadata under %q is not UTF-8", errs.ErrInvalid, key)
		}
	}
	return maps.Clone(pairs), nil
}

// Copy returns the pairs in a map that the caller may change. It is never nil.
func (m Metadata) Copy() map[string]string {
	pairs := make(map[string]string, len(m))
	maps.Copy(pairs, m)
	return pairs
}

func (m Metadata) encodedLen() (n uint64) {
	for key, value := range m {
		n += 8 + uint64(len(key)) + uint64(len(value))
	}
	return n
}

// appendTo writes the pairs sorted by key, so that equal metadata gives equal bytes.
func (m Metadata) appendTo(b []byte) []byte {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		for _, text := range []string{key, m[key]} {
			b = append(le.AppendUint32(b, uint32(len(text))), text...)
		}
	}
	return b
}

// decodeMetadata decodes the first length bytes of area; the rest is padding.
func decodeMetadata(area []byte, length uint64) (Metadata, error) {
	m := Metadata{}
	for b := area[:length]; len(b) > 0; {
		var pair [2]string
		for i := range pair {
			if len(b) < 4 || uint64(le.Uint32(b)) > uint64(len(b)-4) {
				return nil, Corrupt("a metadata entry runs past the end of the metadata")
			}
			end := 4 + int(le.Uint32(b))
			pair[i], b = string(b[4:end]), b[end:]
			if !utf8.ValidString(pair[i]) {
				return nil, Corrupt("metadata is not UTF-8")
			}
		}
		m[pair[0]] = pair[1]
	}
	if !bytes.Equal(m.appendTo(nil), area[:length]) || len(bytes.Trim(area[length:], "\x00")) > 0 {
		return nil, Corrupt("metadata keys are repeated or out of order, or the padding is not zero")
	}
	return m, nil
}
