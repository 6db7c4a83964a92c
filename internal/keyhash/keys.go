package keyhash

import "fmt"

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
		for i, key := range keys.Bytes[from:][:len(buf)] {
			buf[i] = h.Bytes(key)
		}
	case keys.Strings != nil:
		for i, key := range keys.Strings[from:][:len(buf)] {
			buf[i] = h.String(key)
		}
	case keys.Uint64s != nil:
		for i, key := range keys.Uint64s[from:][:len(buf)] {
			buf[i] = h.Uint64(key)
		}
	default:
		copy(buf, keys.Hashes[from:])
	}
	return buf
}
