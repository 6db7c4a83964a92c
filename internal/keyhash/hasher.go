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
	// Keyed is true for SipHash with a secret, which SecretCheck tells from others.
	Keyed       bool
	SecretCheck uint64
}

// Mismatch names the first difference from other, or returns nil.
func (s Spec) Mismatch(other Spec) error {
	switch {
	case s.Seed != other.Seed:
		return fmt.Errorf("%w: seeds %d and %d", errs.ErrIncompatible, s.Seed, other.Seed)
	case s.Keyed != other.Keyed:
		return fmt.Errorf("%w: only one has a secret", errs.ErrIncompatible)
	case s.SecretCheck != other.SecretCheck:
		return fmt.Errorf("%w: their secrets differ", errs.ErrIncompatible)
	case s.IgnoreCase != other.IgnoreCase:
		return fmt.Errorf("%w: only one ignores letter case", errs.ErrIncompatible)
	}
	return nil
}

// Hasher hashes keys as its Spec says. The zero Hasher is XXH3-64 with seed 0.
type Hasher struct {
	Spec
	secret secret
}

// New returns the Hasher that the options of a new filter ask for.
func New(v *option.Values) Hasher {
	h := Hasher{Spec: Spec{Seed: v.Seed, IgnoreCase: v.Has(option.IgnoreCase)}}
	if v.Has(option.Secret) {
		h.secret = newSecret(v.Secret)
		h.Keyed, h.SecretCheck = true, h.secret.check()
	}
	return h
}

// Load returns the Hasher of a saved filter. Options that contradict the file are an error.
func Load(saved Spec, v *option.Values) (Hasher, error) {
	given := New(v)
	switch {
	case saved.Keyed && !given.Keyed && !v.Has(option.Keyless):
		return Hasher{}, fmt.Errorf("%w: the filter was made with a secret, and none was given", errs.ErrSecret)
	case given.Keyed && !saved.Keyed:
		// Going on would leave the caller believing in a defence that is not there.
		return Hasher{}, fmt.Errorf("%w: a secret was given, and the filter was made without one", errs.ErrSecret)
	case given.Keyed && given.SecretCheck != saved.SecretCheck:
		return Hasher{}, fmt.Errorf("%w: the filter was made with another secret", errs.ErrSecret)
	case v.Has(option.Seed) && v.Seed != saved.Seed:
		return Hasher{}, fmt.Errorf("%w: the file has seed %d, not %d", errs.ErrIncompatible, saved.Seed, v.Seed)
	case v.Has(option.IgnoreCase) && !saved.IgnoreCase:
		return Hasher{}, fmt.Errorf("%w: the file does not ignore letter case", errs.ErrIncompatible)
	}
	return Hasher{saved, given.secret}, nil
}

// Plain reports whether a key's hash is XXH3-64 of its bytes with h.Seed.
func (h *Hasher) Plain() bool { return !h.IgnoreCase && !h.Keyed }

// Bytes hashes a key.
func (h *Hasher) Bytes(key []byte) uint64 { return h.String(AsString(key)) }

// String hashes a key.
func (h *Hasher) String(key string) uint64 {
	switch {
	case h.Plain() && IsShort(key):
		first, last := Ends(key)
		return Short(first, last, len(key), h.Seed)
	case h.Plain():
		return h.XXH3(key)
	case !h.Keyed && IsShort(key):
		first, last := Ends(key)
		return Short(lower(first), lower(last), len(key), h.Seed)
	case h.IgnoreCase && hasUpper(key):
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

func (h *Hasher) exact(key string) uint64 {
	if h.Keyed {
		return h.keyed(key)
	}
	return h.XXH3(key)
}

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

// AsBytes is the reverse of AsString. The bytes must not be written.
func AsBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
