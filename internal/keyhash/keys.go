package keyhash

import (
	"fmt"
	"unsafe"
)

// Keys is a batch of keys of one type: at most one field is set. It lets one
// batch loop serve every key type with direct calls, so the keys do not escape.
type Keys struct {
	Bytes   [][]byte
	Strings []string
	Uint64s []uint64
	Hashes  []uint64
}

// Len returns the number of keys.
func (k *Keys) Len() int { return len(k.Bytes) + len(k.Strings) + len(k.Uint64s) + len(k.Hashes) }

// Answers cuts a caller's result slice to one element per key. It panics if that is too short.
func (k *Keys) Answers(found []bool) []bool {
	n := k.Len()
	if len(found) < n {
		panic(fmt.Sprintf("blocked: the result slice has length %d, for a batch of %d keys", len(found), n))
	}
	return found[:n]
}

// Fill hashes keys into buf, from the key with index from until the keys or buf run out.
// It returns the part of buf that it filled.
func (h *Hasher) Fill(buf []uint64, keys *Keys, from int) []uint64 {
	buf = buf[:min(len(buf), keys.Len()-from)]
	switch {
	case keys.Bytes != nil:
		fillText(h, buf, keys.Bytes[from:])
	case keys.Strings != nil:
		fillText(h, buf, keys.Strings[from:])
	case keys.Uint64s != nil:
		h.fillIntegers(buf, keys.Uint64s[from:])
	default:
		copy(buf, keys.Hashes[from:])
	}
	return buf
}

func fillText[K []byte | string](h *Hasher, buf []uint64, keys []K) {
	keys = keys[:len(buf)]
	if !h.Plain() {
		for i := range keys {
			buf[i] = h.String(text(&keys[i]))
		}
		return
	}
	for i := 0; i < len(keys); i++ {
		// With no call in it, this loop keeps its variables in registers.
		for seed := h.Seed; i < len(keys) && IsShort(text(&keys[i])); i++ {
			first, last := Ends(text(&keys[i]))
			buf[i] = Short(first, last, len(keys[i]), seed)
		}
		if i < len(keys) {
			buf[i] = h.XXH3(text(&keys[i]))
		}
	}
}

// text is AsString for either type of key. A slice starts with the two words of a string.
func text[K []byte | string](key *K) string { return *(*string)(unsafe.Pointer(key)) }

func (h *Hasher) fillIntegers(buf, keys []uint64) {
	keys = keys[:len(buf)]
	if !h.Plain() {
		for i, key := range keys {
			buf[i] = h.Uint64(key)
		}
		return
	}
	mask := integerMask(h.Seed)
	for i, key := range keys {
		buf[i] = integer(key, mask)
	}
}

// OneIf returns 1 for true, and compiles to no branch. Batches count and sift their answers with it.
func OneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// From returns the keys from an index on.
func (k *Keys) From(at int) Keys {
	return Keys{tail(k.Bytes, at), tail(k.Strings, at), tail(k.Uint64s, at), tail(k.Hashes, at)}
}

func tail[T any](all []T, at int) []T { return all[min(at, len(all)):] }
