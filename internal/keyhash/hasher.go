// Package keyhash turns keys into the 64-bit hashes that every kind of filter works on.
package keyhash

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/option"
)

// Spec is what a file records of how its keys are hashed.
// Filters with equal Specs give every key the same hash.
type Spec struct {
	Seed       uint64
	IgnoreCase bool
}

// Mismatch names the first difference from other, or returns nil.
func (s Spec) Mismatch(other Spec) error {
	switch {
	case s.Seed != other.Seed:
		return fmt.Errorf("%w: seeds %d and %d", errs.ErrIncompatible, s.Seed, other.Seed)
	case s.IgnoreCase != other.IgnoreCase:
		return fmt.Errorf("%w: only one ignores letter case", errs.ErrIncompatible)
	}
	return nil
}

// Hasher hashes keys as its Spec says. The zero Hasher is XXH3-64 with seed 0.
type Hasher struct {
	Spec
}

// New returns the Hasher that the options of a new filter ask for.
func New(v *option.Values) Hasher {
	return Hasher{Spec: Spec{Seed: v.Seed, IgnoreCase: v.Has(option.IgnoreCase)}}
}

// Load returns the Hasher of a saved filter. Options that contradict the file are an error.
func Load(saved Spec, v *option.Values) (Hasher, error) {
	switch {
	case v.Has(option.Seed) && v.Seed != saved.Seed:
		return Hasher{}, fmt.Errorf("%w: the file has seed %d, not %d", errs.ErrIncompatible, saved.Seed, v.Seed)
	case v.Has(option.IgnoreCase) && !saved.IgnoreCase:
		return Hasher{}, fmt.Errorf("%w: the file does not ignore letter case", errs.ErrIncompatible)
	}
	return Hasher{Spec: saved}, nil
}

// Plain reports whether a key's hash is XXH3-64 of its bytes with h.Seed.
func (h *Hasher) Plain() bool { return !h.IgnoreCase }

// Bytes hashes a key.
func (h *Hasher) Bytes(key []byte) uint64 { return h.String(AsString(key)) }

// String hashes a key.
func (h *Hasher) String(key string) uint64 {
	if h.IgnoreCase && hasUpper(key) {
		return h.folded(key)
	}
	return h.exact(key)
}

// Uint64 hashes the 8 little-endian bytes of key.
func (h *Hasher) Uint64(key uint64) uint64 {
	if h.Plain() {
		return integer(key, integerMask(h.Seed))
	}
	var b [8]byte
	binary.LittleEndian.PutUint64(b[:], key)
	return h.Bytes(b[:])
}

// XXH3 is String for a Plain hasher, and is inlined.
func (h *Hasher) XXH3(key string) uint64 { return xxh3.HashStringSeed(key, h.Seed) }

func (h *Hasher) exact(key string) uint64 { return h.XXH3(key) }

// Remix derives a further hash from h. It is a bijection, so distinct hashes stay distinct.
// The multiplier is 2^64 divided by the golden ratio.
func Remix(h uint64) uint64 {
	h ^= h >> 32
	h *= 0x9e3779b97f4a7c15
	return h ^ h>>32
}

// RemixAll applies Remix to each hash.
func RemixAll(hashes []uint64) {
	for i, h := range hashes {
		hashes[i] = Remix(h)
	}
}

// AsString views b as a string, without a copy, so that one code path serves
// both key types. The string must not be kept past the call that it is passed to.
func AsString(b []byte) string { return *(*string)(unsafe.Pointer(&b)) }

// asBytes is the reverse of AsString. The bytes must not be written.
func asBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
