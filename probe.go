package blocked

import (
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keyhash"
)

// core is a filter that can be read. Each exported filter type embeds it, for its methods.
type core struct {
	blockArray
	hasher   keyhash.Hasher
	plan     Plan
	metadata container.MetadataHolder
	image    *container.Image // set if the blocks lie in a saved filter, whose checksum may be unchecked
}

func newCore(plan Plan, hasher keyhash.Hasher, metadata container.Metadata, data []byte) core {
	return core{blockArray: newBlockArray(plan, data), hasher: hasher, plan: plan, metadata: metadata}
}

// Contains reports whether the key may have been added. False means that it was not.
func (f *core) Contains(key []byte) bool { return f.ContainsString(keyhash.AsString(key)) }

// ContainsString is Contains for a string.
func (f *core) ContainsString(key string) bool {
	// The usual case is spelled out, because each further call would cost a tenth of the probe.
	var hash uint64
	switch {
	case !f.oneCall || !f.hasher.Plain():
		return f.contains(f.hasher.String(key))
	case keyhash.IsShort(key):
		first, last := keyhash.Ends(key)
		hash = keyhash.Short(first, last, len(key), f.hasher.Seed)
	default:
		hash = f.hasher.XXH3(key)
	}
	if f.pager.Due(hash) {
		return f.contains(hash)
	}
	return probeSIMD(&f.blockArray, hash)
}

// ContainsUint64 is Contains for an integer, which is the same key as its 8 little-endian bytes.
// [WithIgnoreCase] folds those bytes too, so that 65 and 97 are one key.
func (f *core) ContainsUint64(key uint64) bool { return f.contains(f.hasher.Uint64(key)) }

// ContainsHash is Contains for a ready hash.
func (f *core) ContainsHash(hash uint64) bool { return f.contains(hash) }

// ContainsBatch sets found[i] to Contains(keys[i]), and returns how many are true.
// It overlaps the keys' cache misses, so it is several times as fast as a loop
// on a large filter. It panics if found is shorter than keys.
func (f *core) ContainsBatch(keys [][]byte, found []bool) int {
	return f.containsKeys(&keyhash.Keys{Bytes: keys}, found)
}

// ContainsStringBatch is ContainsBatch for strings.
func (f *core) ContainsStringBatch(keys []string, found []bool) int {
	return f.containsKeys(&keyhash.Keys{Strings: keys}, found)
}

// ContainsUint64Batch is ContainsBatch for integers.
func (f *core) ContainsUint64Batch(keys []uint64, found []bool) int {
	return f.containsKeys(&keyhash.Keys{Uint64s: keys}, found)
}

// ContainsHashBatch is ContainsBatch for ready hashes.
func (f *core) ContainsHashBatch(hashes []uint64, found []bool) int {
	return f.containsKeys(&keyhash.Keys{Hashes: hashes}, found)
}

// Hash returns the hash that this filter gives a key, for the methods that take ready hashes.
// Filters made with the same options give the same hashes, whatever their size.
func (f *core) Hash(key []byte) uint64 { return f.HashString(keyhash.AsString(key)) }

// HashString is Hash for a string.
func (f *core) HashString(key string) uint64 {
	f.live()
	return f.hasher.String(key)
}

// HashUint64 is Hash for an integer, which is the same key as its 8 little-endian bytes.
// [WithIgnoreCase] folds those bytes too, so that 65 and 97 are one key.
func (f *core) HashUint64(key uint64) uint64 {
	f.live()
	return f.hasher.Uint64(key)
}

// Plan returns the filter's size, and the capacity and rate that it was made for.
func (f *core) Plan() Plan {
	f.live()
	return f.plan
}
