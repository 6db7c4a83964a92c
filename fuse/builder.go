package fuse

import (
	"fmt"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/cores"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/internal/tally"
)

// Build returns a filter of the keys, whose false-positive rate is at most rate. It is a [Builder] used once.
func Build(keys [][]byte, rate float64, opts ...blocked.Option) (*Filter, error) {
	b, err := NewBuilder(rate, opts...)
	if err != nil {
		return nil, err
	}
	b.AddBatch(keys)
	return b.Finish()
}

// Builder collects the keys of a filter. Repeats are welcome. The same set of keys and the
// same options give the same bytes, in any order and on any machine. Its calls must not overlap.
//
// It keeps 8 bytes for each add: some 64 MiB in memory, and the rest in a temporary file. It needs that from
// some 8 million adds, or from a million if they repeat a few keys. Beside that and the filter, Finish needs about
// 20 MiB on each core, or up to 50 MiB for each billion keys if that is more.
type Builder struct {
	base    container.Base
	buckets tally.Buckets
	err     error
}

// WithTempDir names the folder for a [Builder]'s temporary file. The default is [os.TempDir].
func WithTempDir(dir string) blocked.Option {
	return option.New(option.TempDir, func(v *option.Values) { v.TempDir = dir })
}

// NewBuilder returns a Builder for a filter whose false-positive rate is at most rate. A key takes
// about 9.2 bits for a rate of 0.0039 or more, 18.3 for 1.6e-5 or more, and 36.6 down to about 2.4e-10.
func NewBuilder(rate float64, opts ...blocked.Option) (*Builder, error) {
	base, v, err := container.NewBase(0, rate, opts, option.TempDir)
	if err == nil {
		_, err = widthFor(0, rate)
	}
	if err != nil {
		return nil, err
	}
	b := &Builder{base: base}
	b.buckets.Dir = v.TempDir
	return b, nil
}

// Hash returns the hash that the finished filter gives a key, for [Builder.AddHash]. Goroutines may call it at any time.
func (b *Builder) Hash(key []byte) uint64 { return b.base.Live().Bytes(key) }

// HashString is Hash for a string.
func (b *Builder) HashString(key string) uint64 { return b.base.Live().String(key) }

// HashUint64 is Hash for an integer, which is the same key as its 8 little-endian bytes.
// [blocked.WithIgnoreCase] folds those bytes too, so that 65 and 97 are one key.
func (b *Builder) HashUint64(key uint64) uint64 { return b.base.Live().Uint64(key) }

func (b *Builder) add(hash uint64) { b.keep([]uint64{hash}) }

func (b *Builder) addKeys(keys *keyhash.Keys) {
	var buf [256]uint64
	for hasher, at := b.base.Live(), 0; at < keys.Len(); at += len(buf) {
		b.keep(hasher.Fill(buf[:], keys, at))
	}
}

func (b *Builder) keep(hashes []uint64) {
	if b.err == nil {
		b.err = b.buckets.Add(hashes)
	}
}

// Err returns the error that Finish will, if the temporary file could not be written. It lets a long build stop early.
func (b *Builder) Err() error { return b.err }

// Clear drops the keys, and the temporary file.
func (b *Builder) Clear() {
	b.buckets.Close()
	b.err = nil
}

// Finish builds the filter on every core. With an error or without, it then does as [Builder.Clear] does.
func (b *Builder) Finish() (*Filter, error) {
	b.base.Live()
	defer b.Clear()
	if b.err != nil {
		return nil, b.err
	}
	counts, keys, err := b.buckets.Count()
	if err != nil {
		return nil, err
	}
	f := core{base: b.base, shards: make([]shard, shardsFor(keys))}
	f.base.Capacity = keys
	f.width, err = widthFor(keys, f.base.Rate)
	if err != nil {
		return nil, err
	}
	perShard := tally.BucketCount / len(f.shards)
	sizes := make([]uint64, len(f.shards))
	for i, n := range counts {
		sizes[i/perShard] += n
	}
	if err := f.allocate(sizes); err != nil {
		return nil, err
	}
	err = cores.Each(len(f.shards), func(p *peeler, i int) error {
		return p.solve(&f, &f.shards[i], sizes[i], func(use func([]uint64) error) (err error) {
			for bucket := i * perShard; bucket < (i+1)*perShard && err == nil; bucket++ {
				err = b.buckets.Distinct(bucket, &p.scratch, use)
			}
			return err
		})
	})
	f.writeDirectory()
	return loaded(f, err)
}

// allocate lays out shards that hold so many keys each.
func (f *core) allocate(keys []uint64) (err error) {
	var total uint64
	for i, n := range keys {
		s := shardFor(n)
		if s.size() > maxShardSlots {
			return fmt.Errorf("%w: %d hashes start with the same bits; ready hashes must mix all 64 well", blocked.ErrTooLarge, n)
		}
		s.first, total = total, total+s.size()
		f.shards[i] = s
	}
	directory := directoryBytes(len(f.shards))
	f.data, err = mem.Alloc(directory + total<<f.width)
	if err == nil {
		f.slots = f.data[directory:]
		f.shareSlots()
	}
	return err
}
