// Package container reads and writes the file that holds every kind of filter:
// a header, metadata, the payload and a checksum. docs/format.md specifies it.
package container

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/keyhash"
)

const (
	// Version is the format version that is written, and the latest that is read.
	Version = 1
	// Magic starts every file. As in PNG, a transfer in text mode spoils it.
	Magic = "\x89BLK\r\n\x1a\n"

	headerSize  = 128
	trailerSize = 8
	alignment   = 64 // of the payload
	// maxPayload keeps sums of lengths far from overflow.
	maxPayload = 1 << 48

	hashXXH3    = 1
	hashSipHash = 2

	flagIgnoreCase = 1
)

// Offsets of the header's fields.
const (
	atVersion     = 8
	atKind        = 10
	atHash        = 12
	atFlags       = 14
	atSeed        = 16
	atSecretCheck = 24
	atCapacity    = 32
	atRate        = 40
	atPayloadLen  = 48
	atMetadataLen = 56
	atParams      = 64
	atMetadataSum = 112
	atHeaderSum   = 120
)

var le = binary.LittleEndian

// Kind says what the payload is.
type Kind uint16

// The kinds. Their numbers are part of the format.
const (
	Blocked Kind = 1 + iota
	Scalable
	Window
	Counting
	Fuse
	Cuckoo
	Quotient
	Ribbon
)

var kindNames = map[Kind]string{
	Blocked: "blocked", Scalable: "scalable", Window: "window", Counting: "counting",
	Fuse: "fuse", Cuckoo: "cuckoo", Quotient: "quotient", Ribbon: "ribbon",
}

func (k Kind) String() string { return kindNames[k] }

// Params are the header's words whose meaning depends on the kind. Unused ones are 0.
type Params [6]uint64

// Header describes a saved filter.
type Header struct {
	Kind       Kind
	Hashing    keyhash.Spec
	Capacity   uint64
	Rate       float64
	Params     Params
	PayloadLen uint64
	Metadata   Metadata
}

// FileSize returns the length of the whole container.
func (h *Header) FileSize() uint64 {
	return headerSize + padded(h.Metadata.encodedLen()) + h.PayloadLen + trailerSize
}

func padded(n uint64) uint64 { return (n + alignment - 1) &^ (alignment - 1) }

// encode returns everything that comes before the payload.
func (h *Header) encode() []byte {
	metadataLen := h.Metadata.encodedLen()
	b := make([]byte, headerSize+padded(metadataLen))
	h.Metadata.appendTo(b[:headerSize])

	copy(b, Magic)
	le.PutUint16(b[atVersion:], Version)
	le.PutUint16(b[atKind:], uint16(h.Kind))
	le.PutUint16(b[atHash:], hashXXH3)
	if h.Hashing.Keyed {
		le.PutUint16(b[atHash:], hashSipHash)
		le.PutUint64(b[atSecretCheck:], h.Hashing.SecretCheck)
	}
	if h.Hashing.IgnoreCase {
		le.PutUint16(b[atFlags:], flagIgnoreCase)
	}
	le.PutUint64(b[atSeed:], h.Hashing.Seed)
	le.PutUint64(b[atCapacity:], h.Capacity)
	le.PutUint64(b[atRate:], math.Float64bits(h.Rate))
	le.PutUint64(b[atPayloadLen:], h.PayloadLen)
	le.PutUint64(b[atMetadataLen:], metadataLen)
	for i, p := range h.Params {
		le.PutUint64(b[atParams+8*i:], p)
	}
	le.PutUint64(b[atMetadataSum:], xxh3.Hash(b[headerSize:]))
	le.PutUint64(b[atHeaderSum:], xxh3.Hash(b[:atHeaderSum]))
	return b
}

// Identity returns the header's bytes that give the kind, the hashing, the capacity and the rate. No add changes them.
func (h *Header) Identity() []byte { return h.encode()[atKind:atPayloadLen] }

// decodeFixed decodes the fixed header from b, which is shorter if the input is.
func decodeFixed(b []byte) (Header, error) {
	if n := min(len(b), len(Magic)); !bytes.Equal(b[:n], []byte(Magic[:n])) {
		return Header{}, fmt.Errorf("%w: it starts with %q", errs.ErrNotFilter, string(b[:n]))
	}
	// The version comes first: a later one may lay out and checksum its header differently.
	if len(b) >= atKind {
		if version := le.Uint16(b[atVersion:]); version != Version {
			return Header{}, fmt.Errorf("%w: format version %d, and this program reads version %d",
				errs.ErrUnsupported, version, Version)
		}
	}
	if len(b) < headerSize {
		return Header{}, fmt.Errorf("%w: %d bytes, and the header alone has %d", errs.ErrTruncated, len(b), headerSize)
	}
	if xxh3.Hash(b[:atHeaderSum]) != le.Uint64(b[atHeaderSum:]) {
		return Header{}, Corrupt("the header's checksum does not match")
	}

	h := Header{
		Kind:       Kind(le.Uint16(b[atKind:])),
		Capacity:   le.Uint64(b[atCapacity:]),
		Rate:       math.Float64frombits(le.Uint64(b[atRate:])),
		PayloadLen: le.Uint64(b[atPayloadLen:]),
	}
	for i := range h.Params {
		h.Params[i] = le.Uint64(b[atParams+8*i:])
	}
	switch metadataLen := le.Uint64(b[atMetadataLen:]); {
	case h.Kind.String() == "":
		return Header{}, fmt.Errorf("%w: unknown kind of filter %d", errs.ErrUnsupported, uint16(h.Kind))
	case !(h.Rate > 0 && h.Rate < 1):
		return Header{}, Corrupt("the target rate is %v", h.Rate)
	case h.PayloadLen > maxPayload:
		return Header{}, Corrupt("the header claims a payload of %d bytes", h.PayloadLen)
	case metadataLen > MaxMetadata:
		return Header{}, Corrupt("the header claims %d bytes of metadata, and the limit is %d", metadataLen, MaxMetadata)
	}
	var err error
	h.Hashing, err = decodeHashing(b)
	return h, err
}

func decodeHashing(b []byte) (keyhash.Spec, error) {
	hash, flags := le.Uint16(b[atHash:]), le.Uint16(b[atFlags:])
	spec := keyhash.Spec{
		Seed: le.Uint64(b[atSeed:]), IgnoreCase: flags&flagIgnoreCase != 0,
		Keyed: hash == hashSipHash, SecretCheck: le.Uint64(b[atSecretCheck:]),
	}
	switch {
	case hash != hashXXH3 && hash != hashSipHash:
		return spec, fmt.Errorf("%w: unknown hash function %d", errs.ErrUnsupported, hash)
	case flags&^flagIgnoreCase != 0:
		return spec, fmt.Errorf("%w: unknown flags %#x", errs.ErrUnsupported, flags&^flagIgnoreCase)
	case spec.SecretCheck != 0 && !spec.Keyed:
		return spec, Corrupt("a check value for a secret, in a filter without one")
	}
	return spec, nil
}

// Corrupt returns an ErrCorrupt that says what is wrong.
func Corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errs.ErrCorrupt, fmt.Sprintf(format, args...))
}

// TotalRate returns the target rate of the growing window that h is a part of, if it is one.
func (h *Header) TotalRate() (rate float64, growing bool) {
	rate, err := strconv.ParseFloat(h.Metadata[MetaTotalRate], 64)
	return rate, h.Kind == Window && err == nil && CheckRate(rate) == nil
}
