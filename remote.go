package blocked

import (
	"io"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keyhash"
)

// Remote probes a saved filter through an [io.ReaderAt], and reads only the blocks that it needs.
// It caches nothing and has nothing to close. It is safe for goroutines.
//
// A read that fails or comes short is an error, and its keys answer true, "maybe", so that no key
// is lost. Nothing is retried: retries and time limits belong in the reader.
//
// Only the header and the metadata are verified. The payload's checksum is not, as that takes the
// whole file, and nothing notices an object that is replaced between reads. Damaged or replaced
// blocks can report an added key absent, so verify a file before you publish it, and have the
// reader pin the object's version or ETag.
type Remote struct {
	src       io.ReaderAt
	payloadAt int64
	filter    core // without its blocks
}

// OpenRemote reads the header of the saved filter that fills the first size bytes of r: one read, or two if the
// header and metadata exceed 4 KiB. For a filter inside a larger file, pass an [io.SectionReader].
// r must allow parallel calls, as [io.ReaderAt] requires. See [Remote] for what is not verified.
//
// It takes the options of [Open], except [WithPreload] and [WithPrivateCopy]. Another kind of filter is [ErrKind].
func OpenRemote(r io.ReaderAt, size int64, opts ...Option) (*Remote, error) {
	filter, payloadAt, err := codec.Locate(r, size, opts)
	if err != nil {
		return nil, err
	}
	return &Remote{src: r, payloadAt: payloadAt, filter: filter}, nil
}

func (r *Remote) live() *core {
	if r.src == nil {
		panic(container.NotLive)
	}
	return &r.filter
}

// Contains reports whether the key may have been added. False means that it was not; with an error it is true.
// It costs one read of 64 bytes. With several blocks per key it reads them in turn, until one rules the key out.
func (r *Remote) Contains(key []byte) (bool, error) { return r.ContainsHash(r.Hash(key)) }

// ContainsString is Contains for a string.
func (r *Remote) ContainsString(key string) (bool, error) { return r.ContainsHash(r.HashString(key)) }

// ContainsUint64 is Contains for an integer, which is the same key as its 8 little-endian bytes.
func (r *Remote) ContainsUint64(key uint64) (bool, error) { return r.ContainsHash(r.HashUint64(key)) }

// ContainsHash is Contains for a ready hash.
func (r *Remote) ContainsHash(hash uint64) (bool, error) {
	fetched := make([]byte, blockBytes)
	for range r.live().blocksPerKey {
		if err := container.ReadFullAt(r.src, fetched, r.blockAt(hash)); err != nil {
			return true, err
		}
		if !r.inBlock(fetched, hash) {
			return false, nil
		}
		hash = keyhash.Remix(hash)
	}
	return true, nil
}

// blockAt returns where in the file a hash's block starts.
func (r *Remote) blockAt(hash uint64) int64 { return r.payloadAt + int64(r.filter.offset(hash)) }

// inBlock probes the block that fetched starts with, as a filter of one block: a hash's bits do not depend on the count.
func (r *Remote) inBlock(fetched []byte, hash uint64) bool {
	var t blockArray
	t.init(fetched[:blockBytes], 1, r.filter.k, 1)
	return t.contains(hash)
}

// ContainsBatch sets found[i] to the answer for keys[i], and returns how many are true.
// It panics if found is shorter than keys.
//
// It takes 65,536 keys at a time. Their blocks that lie within 32 KiB of each other share a read of at most 1 MiB,
// and each call has up to 16 reads in flight, so its buffers take about 18 MiB at most.
//
// After a failed read it goes on, and returns the first error. That read's keys are true, and
// counted; the others have their answers. A panic in the reader reaches the caller's goroutine.
func (r *Remote) ContainsBatch(keys [][]byte, found []bool) (int, error) {
	return r.containsKeys(&keyhash.Keys{Bytes: keys}, found)
}

// ContainsStringBatch is ContainsBatch for strings.
func (r *Remote) ContainsStringBatch(keys []string, found []bool) (int, error) {
	return r.containsKeys(&keyhash.Keys{Strings: keys}, found)
}

// ContainsUint64Batch is ContainsBatch for integers.
func (r *Remote) ContainsUint64Batch(keys []uint64, found []bool) (int, error) {
	return r.containsKeys(&keyhash.Keys{Uint64s: keys}, found)
}

// ContainsHashBatch is ContainsBatch for ready hashes.
func (r *Remote) ContainsHashBatch(hashes []uint64, found []bool) (int, error) {
	return r.containsKeys(&keyhash.Keys{Hashes: hashes}, found)
}

// Hash returns the hash that this filter gives a key, for the methods that take ready hashes.
func (r *Remote) Hash(key []byte) uint64 { return r.live().hasher.Bytes(key) }

// HashString is Hash for a string.
func (r *Remote) HashString(key string) uint64 { return r.live().hasher.String(key) }

// HashUint64 is Hash for an integer, which is the same key as its 8 little-endian bytes.
func (r *Remote) HashUint64(key uint64) uint64 { return r.live().hasher.Uint64(key) }

// Plan returns the filter's size, and the capacity and rate that it was made for.
func (r *Remote) Plan() Plan { return r.live().plan }

// Metadata returns a copy of the string pairs that are saved with the filter.
func (r *Remote) Metadata() map[string]string { return r.live().metadata.Copy() }
