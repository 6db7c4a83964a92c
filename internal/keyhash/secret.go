package keyhash

import (
	"encoding/binary"

	"github.com/dchest/siphash"

	"github.com/blocked/blocked/internal/option"
)

// secret is the key of SipHash-2-4. A Hasher holds it through a function, so that
// printing a filter, with any verb, cannot show it.
type secret func() (k0, k1 uint64)

func newSecret(key [16]byte) secret {
	k0, k1 := binary.LittleEndian.Uint64(key[:]), binary.LittleEndian.Uint64(key[8:])
	return func() (uint64, uint64) { return k0, k1 }
}

// check returns the value by which a file knows its secret. Inverting k1 keeps it apart from the hash of any key.
func (s secret) check() uint64 {
	k0, k1 := s()
	return siphash.Hash(k0, ^k1, []byte("blocked secret check"))
}

func (h *Hasher) keyed(key string) uint64 {
	if h.secret == nil {
		panic("blocked: the filter was opened without its secret, and cannot hash keys")
	}
	k0, k1 := h.secret()
	return siphash.Hash(k0^h.Seed, k1, AsBytes(key))
}

// SecretOption returns the option that gives h's secret to a loader. It is the zero Option if there is none.
func (h *Hasher) SecretOption() option.Option {
	if h.secret == nil {
		return option.Option{}
	}
	return option.New(option.Secret, func(v *option.Values) {
		k0, k1 := h.secret()
		binary.LittleEndian.PutUint64(v.Secret[:], k0)
		binary.LittleEndian.PutUint64(v.Secret[8:], k1)
	})
}
