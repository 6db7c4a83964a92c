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
	metaTrim      = container.ReservedPrefix + "trim"
)

// Trim says whether the blanks round the keys of a filter of Text were dropped.
type Trim uint8

// The values. Their names are part of the file format.
const (
	TrimNone Trim = iota
	TrimAll
	// TrimSome is for a filter whose lists were read in both ways, as far as it knows. A query is then tried in both.
	TrimSome
)

var trimNames = []string{"none", "all", "some"}

func (t Trim) String() string { return trimNames[t] }

// Format is how text became the keys of a filter.
type Format struct {
	Type      Type
	DigestLen int
	Trim      Trim
	// Recorded is false for a filter that a program made. Its keys count as Text.
	Recorded bool
}

func (f Format) String() string {
	if f.DigestLen > 0 {
		return fmt.Sprintf("%s of %d bytes", f.Type, f.DigestLen)
	}
	return f.Type.String()
}

// Join returns the format of a filter that has the keys of both, which must be the Same.
func (f Format) Join(other Format) Format {
	if f.Trim != other.Trim {
		f.Trim = TrimSome
	}
	f.Recorded = f.Recorded || other.Recorded
	return f
}

// Same reports whether one filter can hold the keys of both.
func (f Format) Same(other Format) bool {
	return f.Type == other.Type && f.DigestLen == other.DigestLen
}

// Record writes the format to a filter's metadata.
func (f Format) Record(metadata map[string]string) {
	metadata[metaType] = f.Type.String()
	if f.DigestLen > 0 {
		metadata[metaDigestLen] = strconv.Itoa(f.DigestLen)
	}
	if f.Trim != TrimNone {
		metadata[metaTrim] = f.Trim.String()
	}
}

// Erase is the reverse of Record.
func Erase(metadata map[string]string) {
	delete(metadata, metaType)
	delete(metadata, metaDigestLen)
	delete(metadata, metaTrim)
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
	if text, ok := metadata[metaTrim]; ok {
		i := slices.Index(trimNames, text)
		if i < 0 {
			return Format{}, fmt.Errorf("%w: the filter's keys are trimmed as %q, which this version does not know", errs.ErrUnsupported, text)
		}
		f.Trim = Trim(i)
	}
	return f, nil
}
