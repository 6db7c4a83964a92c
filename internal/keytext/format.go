// Package keytext says how one line or cell of text becomes a filter's keys.
// Building a filter and asking it both go through here, so they cannot disagree.
package keytext

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/errs"
)

// Type is what a key is.
type Type uint8

// The types. Their names are part of the file format.
const (
	Text Type = iota
	Domain
	Digest
)

var typeNames = []string{"lines", "domains", "hashes"}

func (t Type) String() string { return typeNames[t] }

// The metadata in which a filter records its Format.
const (
	metaType      = container.ReservedPrefix + "key-format"
	metaDigestLen = container.ReservedPrefix + "digest-bytes"
)

// Format is how text became the keys of a filter.
type Format struct {
	Type      Type
	DigestLen int
	// Recorded is false for a filter that a program made. Its keys count as Text.
	Recorded bool
}

func (f Format) String() string {
	if f.DigestLen > 0 {
		return fmt.Sprintf("%s of %d bytes", f.Type, f.DigestLen)
	}
	return f.Type.String()
}

// Same reports whether the same text gives the same key in both.
func (f Format) Same(other Format) bool {
	return f.Type == other.Type && f.DigestLen == other.DigestLen
}

// Record writes the format to a filter's metadata.
func (f Format) Record(metadata map[string]string) {
	metadata[metaType] = f.Type.String()
	if f.DigestLen > 0 {
		metadata[metaDigestLen] = strconv.Itoa(f.DigestLen)
	}
}

// Erase is the reverse of Record.
func Erase(metadata map[string]string) {
	delete(metadata, metaType)
	delete(metadata, metaDigestLen)
}

// FormatOf returns the format that a filter's metadata records.
func FormatOf(metadata map[string]string) (Format, error) {
	name, recorded := metadata[metaType]
	if !recorded {
		return Format{}, nil
	}
	i := slices.Index(typeNames, name)
	if i < 0 {
		return Format{}, fmt.Errorf("%w: the filter has the key format %q, which this version does not know", errs.ErrUnsupported, name)
	}
	f := Format{Type: Type(i), Recorded: true}
	if text, ok := metadata[metaDigestLen]; ok {
		f.DigestLen, _ = strconv.Atoi(text)
		if f.DigestLen < 1 || f.DigestLen > MaxDigest {
			return Format{}, container.Corrupt("the filter gives the length of its digests as %q", text)
		}
	}
	return f, nil
}
