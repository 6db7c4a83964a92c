package keyhash

import (
	"fmt"
)

// Keys is a batch of keys of one type: at most one field is set. It lets one
// batch loop serve every key type with direct calls, so the keys do not escape.
type Keys struct {
	Bytes   [][]byte
	Strings []string
	Uint64s []uint64
	Hashes  []uint64
	Column  *Column
	skipped int // of the column
}

// Len returns the number of keys.
func (k *Keys) Len() int {
	if k.Column != nil {
		return k.Column.Len - k.skipped
	}
	return len(k.Bytes) + len(k.Strings) + len(k.Uint64s) + len(k.Hashes)
}

// Answers cuts a caller's result slice to one element per key. It panics if that is too short.
func (k *Keys) Answers(found []bool) []bool {
	n := k.Len()
	if len(found) < n {
		tooShort(len(found), n)
	}
	return found[:n]
}

func tooShort(answers, keys int) {
	panic(fmt.Sprintf("blocked: the result slice has length %d, for a batch of %d keys", answers, keys))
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
	case keys.Column != nil:
		h.fillColumn(buf, keys.Column, keys.skipped+from)
	default:
		copy(buf, keys.Hashes[from:])
	}
	return buf
}

// View is Fill, but returns ready hashes where they lie. So the result must not be changed.
func (h *Hasher) View(buf []uint64, keys *Keys, from int) []uint64 {
	if keys.Hashes != nil {
		return keys.Hashes[from:min(from+len(buf), len(keys.Hashes))]
	}
	return h.Fill(buf, keys, from)
}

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
	return Keys{tail(k.Bytes, at), tail(k.Strings, at), tail(k.Uint64s, at), tail(k.Hashes, at), k.Column, k.skipped + at}
}

func tail[T any](all []T, at int) []T { return all[min(at, len(all)):] }
