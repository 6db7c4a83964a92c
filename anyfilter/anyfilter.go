// Package anyfilter opens a saved filter of any kind, and gives a program the answers of blocked check.
//
// It takes the files of every package in this module and of the command, the states of blocked dedup among them.
// Only package classic's files are left out: they have no magic number, and hash their keys in another way.
//
// The Contains methods take keys. The Match methods take text, and turn it into keys as the command did
// when it built the filter: a domain loses its final dot, and a digest is decoded from hex.
package anyfilter

import (
	"encoding"
	"errors"
	"io"
	"maps"
	"runtime"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/keytext"
	"github.com/blocked/blocked/internal/mem"
)

// Filter is a saved filter of any kind. It is read-only, and any number of goroutines may use it at once.
type Filter struct {
	inner  inner      // nil once closed
	owner  *mem.Owner // of the bits, if they were read; each method must keep f alive while inner reads them
	info   Info
	format keytext.Format
	// Single keys are hashed here, since they would escape to the heap through inner.
	hasher  keyhash.Hasher
	keyless bool
}

// inner is what every kind has.
type inner interface {
	blocked.HashProber
	io.WriterTo
	encoding.BinaryMarshaler
	ContainsHash(hash uint64) bool
	ContainsBatch(keys [][]byte, found []bool) int
	ContainsStringBatch(keys []string, found []bool) int
	ContainsUint64Batch(keys []uint64, found []bool) int
	Stats() blocked.Stats
}

func (f *Filter) live() inner {
	if f.inner == nil {
		panic(container.NotLive)
	}
	return f.inner
}

// Contains reports whether the key may be in the filter. False means that it is not.
func (f *Filter) Contains(key []byte) bool { return f.ContainsHash(f.Hash(key)) }

// ContainsString is Contains for a string, which is the same key as its bytes. For text from a list, use [Filter.Match].
func (f *Filter) ContainsString(key string) bool { return f.ContainsHash(f.HashString(key)) }

// ContainsUint64 is Contains for an integer, which is the same key as its 8 little-endian bytes.
func (f *Filter) ContainsUint64(key uint64) bool { return f.ContainsHash(f.HashUint64(key)) }

// ContainsHash is Contains for a ready hash.
func (f *Filter) ContainsHash(hash uint64) bool {
	found := f.live().ContainsHash(hash)
	runtime.KeepAlive(f)
	return found
}

// ContainsBatch sets found[i] to Contains(keys[i]), and returns how many are true.
// It is faster than a loop. It panics if found is shorter than keys.
func (f *Filter) ContainsBatch(keys [][]byte, found []bool) int {
	defer runtime.KeepAlive(f)
	return f.live().ContainsBatch(keys, found)
}

// ContainsStringBatch is ContainsBatch for strings.
func (f *Filter) ContainsStringBatch(keys []string, found []bool) int {
	defer runtime.KeepAlive(f)
	return f.live().ContainsStringBatch(keys, found)
}

// ContainsUint64Batch is ContainsBatch for integers.
func (f *Filter) ContainsUint64Batch(keys []uint64, found []bool) int {
	defer runtime.KeepAlive(f)
	return f.live().ContainsUint64Batch(keys, found)
}

// ContainsHashBatch is ContainsBatch for ready hashes.
func (f *Filter) ContainsHashBatch(hashes []uint64, found []bool) int {
	defer runtime.KeepAlive(f)
	return f.live().ContainsHashBatch(hashes, found)
}

// Hash returns the hash that this filter gives a key, for the methods that take ready hashes.
func (f *Filter) Hash(key []byte) uint64 { return f.HashString(keyhash.AsString(key)) }

// HashString is Hash for a string.
func (f *Filter) HashString(key string) uint64 {
	f.live()
	return f.hasher.String(key)
}

// HashUint64 is Hash for an integer.
func (f *Filter) HashUint64(key uint64) uint64 {
	f.live()
	return f.hasher.Uint64(key)
}

// Kind names the package that makes such filters, as [Info] does.
func (f *Filter) Kind() string { return f.Info().Kind }

// Info returns what the filter's header says.
func (f *Filter) Info() Info {
	f.live()
	info := f.info
	info.Metadata = maps.Clone(info.Metadata)
	return info
}

// Metadata returns a copy of the string pairs that are saved with the filter.
func (f *Filter) Metadata() map[string]string { return f.Info().Metadata }

// Stats reads the whole filter, and reports its state.
func (f *Filter) Stats() blocked.Stats {
	defer runtime.KeepAlive(f)
	return f.live().Stats()
}

// Verify reads the whole of a mapped filter, and checks it. A filter of a kind that is not mapped was checked as it was read.
func (f *Filter) Verify() error {
	if mapped, ok := f.live().(interface{ Verify() error }); ok {
		return mapped.Verify()
	}
	return nil
}

// Close releases the filter. One that is dropped without it is released by the garbage collector.
// Close must not overlap with any other call on f.
// Afterwards Close does nothing, and any other use of the filter panics with a message.
func (f *Filter) Close() error {
	mapped, ok := f.inner.(io.Closer)
	f.inner = nil
	if ok {
		return errors.Join(mapped.Close(), f.owner.Close())
	}
	return f.owner.Close()
}
