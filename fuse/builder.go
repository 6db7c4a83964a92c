package fuse

import (
	"fmt"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/cores"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/tally"
)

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

// NewBuilder returns a Builder for a filter whose false-positive rate is at most rate. A key takes
// about 9.2 bits for a rate of 0.0039 or more, 18.3 for 1.6e-5 or more, and 36.6 down to about 2.4e-10.
func NewBuilder(rate float64, opts ...blocked.Option) (*Builder, error) {
	return newBuilder(rate, opts)
}

func (b *Builder) build() (core, error) {
	shards, keys, err := b.buckets.Shards(shardKeys)
	if err != nil {
		return core{}, err
	}
	f := core{base: b.base, shards: make([]shard, len(shards))}
	f.base.Capacity = keys
	f.width, err = widthFor(keys, f.base.Rate)
	if err != nil {
		return core{}, err
	}
	if err := f.allocate(shards); err != nil {
		return core{}, err
	}
	err = cores.Each(len(shards), func(p *peeler, i int) error {
		return p.solve(&f, &f.shards[i], shards[i].Keys, func(use func([]uint64) error) error { return shards[i].Distinct(&p.scratch, use) })
	})
	f.writeDirectory()
	return f, err
}

// allocate lays out the shards.
func (f *core) allocate(shards []tally.Shard) (err error) {
	var total uint64
	for i, hashes := range shards {
		s := shardFor(hashes.Keys)
		if s.size() > maxShardSlots {
			return fmt.Errorf("%w: %d hashes start with the same bits; ready hashes must mix all 64 well", blocked.ErrTooLarge, hashes.Keys)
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
