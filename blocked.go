package blocked

import (
	"fmt"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/option"
)

// Filter is a blocked Bloom filter in memory.
//
// Any number of goroutines may probe it at once, but a method that changes it
// must not overlap with any other call; [Concurrent] lifts that. The zero Filter is good only as the
// receiver of [Filter.ReadFrom] or [Filter.UnmarshalBinary].
type Filter struct {
	core
}

// New returns an empty filter that holds capacity distinct keys with a
// false-positive rate of at most rate. Past its capacity it still finds every
// added key, but the rate rises. A capacity of 0 gives the smallest filter.
// For a rate below 1e-3, [WithAutoBlocksPerKey] saves space.
func New(capacity uint64, rate float64, opts ...Option) (*Filter, error) {
	plan, err := PlanForRate(capacity, rate, opts...)
	if err != nil {
		return nil, err
	}
	return newFromPlan(plan, opts, option.AutoBlocksPerKey)
}

// NewFromPlan returns an empty filter of the planned size. It refuses a plan that cannot keep its TargetRate.
func NewFromPlan(plan Plan, opts ...Option) (*Filter, error) { return newFromPlan(plan, opts, 0) }

func newFromPlan(plan Plan, opts []Option, spent option.Names) (*Filter, error) {
	v, err := parseCreating(opts, spent)
	if err != nil {
		return nil, err
	}
	if err := plan.check(); err != nil {
		return nil, err
	}
	if v.Has(option.BlocksPerKey) && v.BlocksPerKey != plan.BlocksPerKey {
		return nil, fmt.Errorf("%w: the plan has %d blocks per key, and the option %d", ErrInvalid, plan.BlocksPerKey, v.BlocksPerKey)
	}
	metadata, err := container.NewMetadata(v.Metadata)
	if err != nil {
		return nil, err
	}
	return allocate(plan, keyhash.New(&v), metadata)
}

func allocate(plan Plan, hasher keyhash.Hasher, metadata container.Metadata) (*Filter, error) {
	data, err := mem.Alloc(plan.Bytes())
	if err != nil {
		return nil, err
	}
	return &Filter{newCore(plan, hasher, metadata, data)}, nil
}

// Add adds a key. The filter does not keep the slice.
func (f *Filter) Add(key []byte) { f.AddString(keyhash.AsString(key)) }

// AddString adds a key, the same one as its bytes.
func (f *Filter) AddString(key string) {
	// As in ContainsString, the usual case is spelled out.
	switch {
	case !f.oneCall || !f.hasher.Plain():
		f.add(f.hasher.String(key))
	case keyhash.IsShort(key):
		first, last := keyhash.Ends(key)
		insertSIMD(&f.blockArray, keyhash.Short(first, last, len(key), f.hasher.Seed))
	default:
		insertSIMD(&f.blockArray, f.hasher.XXH3(key))
	}
}

// AddUint64 adds a key, the same one as its 8 little-endian bytes.
// [WithIgnoreCase] folds those bytes too, so that 65 and 97 are one key.
func (f *Filter) AddUint64(key uint64) { f.add(f.hasher.Uint64(key)) }

// AddHash adds a key by its hash: the result of [Filter.Hash], or of any other
// function that mixes all 64 bits well. For counters and IDs use [Filter.AddUint64].
func (f *Filter) AddHash(hash uint64) { f.add(hash) }

// AddBatch adds the keys. It overlaps their cache misses, so it is several
// times as fast as a loop on a large filter.
func (f *Filter) AddBatch(keys [][]byte) { f.addKeys(&keyhash.Keys{Bytes: keys}) }

// AddStringBatch is [Filter.AddBatch] for strings.
func (f *Filter) AddStringBatch(keys []string) { f.addKeys(&keyhash.Keys{Strings: keys}) }

// AddUint64Batch is [Filter.AddBatch] for integers.
func (f *Filter) AddUint64Batch(keys []uint64) { f.addKeys(&keyhash.Keys{Uint64s: keys}) }

// AddHashBatch is [Filter.AddBatch] for ready hashes.
func (f *Filter) AddHashBatch(hashes []uint64) { f.addKeys(&keyhash.Keys{Hashes: hashes}) }

// TestAndAdd adds a key, and reports whether it was (probably) there before.
func (f *Filter) TestAndAdd(key []byte) bool { return f.TestAndAddString(keyhash.AsString(key)) }

// TestAndAddString is [Filter.TestAndAdd] for a string.
func (f *Filter) TestAndAddString(key string) bool { return f.TestAndAddHash(f.hasher.String(key)) }

// TestAndAddUint64 is [Filter.TestAndAdd] for an integer.
func (f *Filter) TestAndAddUint64(key uint64) bool { return f.TestAndAddHash(f.hasher.Uint64(key)) }

// TestAndAddHash is [Filter.TestAndAdd] for a ready hash.
func (f *Filter) TestAndAddHash(hash uint64) bool {
	if f.contains(hash) {
		return true
	}
	f.add(hash)
	return false
}

// TestAndAddBatch sets found[i] to TestAndAdd(keys[i]), in order, and returns how many are true:
// the keys that were there before, not the new ones. Of equal keys in one batch, at most the first is new.
// It panics if found is shorter than keys.
func (f *Filter) TestAndAddBatch(keys [][]byte, found []bool) int {
	return f.testAndAddKeys(&keyhash.Keys{Bytes: keys}, found)
}

// TestAndAddStringBatch is [Filter.TestAndAddBatch] for strings.
func (f *Filter) TestAndAddStringBatch(keys []string, found []bool) int {
	return f.testAndAddKeys(&keyhash.Keys{Strings: keys}, found)
}

// TestAndAddUint64Batch is [Filter.TestAndAddBatch] for integers.
func (f *Filter) TestAndAddUint64Batch(keys []uint64, found []bool) int {
	return f.testAndAddKeys(&keyhash.Keys{Uint64s: keys}, found)
}

// TestAndAddHashBatch is [Filter.TestAndAddBatch] for ready hashes.
func (f *Filter) TestAndAddHashBatch(hashes []uint64, found []bool) int {
	return f.testAndAddKeys(&keyhash.Keys{Hashes: hashes}, found)
}

// Clear removes every key. It keeps the size, the options and the metadata.
func (f *Filter) Clear() { mem.Clear(f.live().data) }
