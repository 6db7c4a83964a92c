package reload

import (
	"io/fs"
)

// Filter is a filter of any of this module's kinds.
type Filter interface {
	Contains(key []byte) bool
	ContainsString(key string) bool
	ContainsUint64(key uint64) bool
	ContainsHash(hash uint64) bool
	ContainsBatch(keys [][]byte, found []bool) int
	ContainsStringBatch(keys []string, found []bool) int
	ContainsUint64Batch(keys []uint64, found []bool) int
	ContainsHashBatch(hashes []uint64, found []bool) int
}

// Do calls read with the current filter, for its statistics or for several probes of the same file.
// read must not keep the filter, nor call Reload or Close. An error means that the
// mapped file is damaged: read was cut off or not called, or what it saw is wrong.
func (h *Handle[F]) Do(read func(F)) error {
	return h.do(read)
}

func (h *Handle[F]) do(read func(F)) error {
	for {
		g := h.current.Load()
		if g == nil {
			panic("blocked: the reload handle is closed")
		}
		gate := g.enter()
		if gate == nil {
			continue // a newer generation is in place
		}
		err := g.use(gate, read)
		if err == nil {
			return nil
		}
		var damage error = &fs.PathError{Op: "probe", Path: h.path, Err: err}
		if g.damage.CompareAndSwap(nil, &damage) {
			h.report(damage)
		}
		return *g.damage.Load()
	}
}

func (h *Handle[F]) single(probe func(F) bool) (found bool) {
	err := h.do(func(f F) { found = probe(f) })
	return found || err != nil
}

func (h *Handle[F]) batch(keys int, found []bool, probe func(F) int) (count int) {
	if h.do(func(f F) { count = probe(f) }) == nil {
		return count
	}
	for i := range keys {
		found[i] = true
	}
	return keys
}

// Contains reports whether the current filter may contain the key.
func (h *Handle[F]) Contains(key []byte) bool {
	return h.single(func(f F) bool { return f.Contains(key) })
}

// ContainsString is Contains for a string.
func (h *Handle[F]) ContainsString(key string) bool {
	return h.single(func(f F) bool { return f.ContainsString(key) })
}

// ContainsUint64 is Contains for an integer.
func (h *Handle[F]) ContainsUint64(key uint64) bool {
	return h.single(func(f F) bool { return f.ContainsUint64(key) })
}

// ContainsHash is Contains for a ready hash. The next file may have another seed,
// so a hash from the filter's own Hash is good only inside one call of [Handle.Do].
func (h *Handle[F]) ContainsHash(hash uint64) bool {
	return h.single(func(f F) bool { return f.ContainsHash(hash) })
}

// ContainsBatch sets found[i] to Contains(keys[i]), all from one file, and returns
// how many are true. It panics if found is shorter than keys.
func (h *Handle[F]) ContainsBatch(keys [][]byte, found []bool) int {
	return h.batch(len(keys), found, func(f F) int { return f.ContainsBatch(keys, found) })
}

// ContainsStringBatch is ContainsBatch for strings.
func (h *Handle[F]) ContainsStringBatch(keys []string, found []bool) int {
	return h.batch(len(keys), found, func(f F) int { return f.ContainsStringBatch(keys, found) })
}

// ContainsUint64Batch is ContainsBatch for integers.
func (h *Handle[F]) ContainsUint64Batch(keys []uint64, found []bool) int {
	return h.batch(len(keys), found, func(f F) int { return f.ContainsUint64Batch(keys, found) })
}

// ContainsHashBatch is ContainsBatch for ready hashes.
func (h *Handle[F]) ContainsHashBatch(hashes []uint64, found []bool) int {
	return h.batch(len(hashes), found, func(f F) int { return f.ContainsHashBatch(hashes, found) })
}
