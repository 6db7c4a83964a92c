package ribbon

import (
	"fmt"
	"sync"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/cores"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/tally"
)

// shardKeys is the most keys of an average shard, until there is one for each bucket of hashes.
// Each cut between shards wastes some slots, and larger ones leave the cache.
const shardKeys = 1 << 16

// Builder collects the keys of a filter. Repeats are welcome. The same set of keys and the
// same options give the same bytes, in any order and on any machine. Its calls must not overlap.
//
// It keeps 8 bytes for each add: some 64 MiB in memory, and the rest in a temporary file. It needs that from
// some 8 million adds, or from a million if they repeat a few keys. Beside that and the filter, Finish needs up to
// 64 MiB more, and on each core about 4 MiB, or 60 MiB for each billion keys if that is more.
type Builder struct {
	base    container.Base
	buckets tally.Buckets // of the hashes as the first layer mixes them
	err     error
}

// NewBuilder returns a Builder for a filter whose false-positive rate is at most rate.
// The rate can be as low as 64-bit hashes allow: a little above the number of keys divided by 2^64.
func NewBuilder(rate float64, opts ...blocked.Option) (*Builder, error) {
	return newBuilder(rate, opts)
}

func (b *Builder) build() (core, error) {
	shards, keys, err := b.buckets.Shards(shardKeys)
	if err != nil {
		return core{}, err
	}
	f := core{base: b.base}
	f.base.Capacity = keys
	f.shape, err = shapeFor(keys, f.base.Rate)
	if err != nil {
		return core{}, err
	}
	var (
		payload   []byte
		directory [directoryBytes]byte
		spare     tally.Buckets
	)
	spare.Dir = b.buckets.Dir
	defer spare.Close()
	for i, waiting, bumped := 0, &b.buckets, &spare; keys > 0; i, waiting, bumped = i+1, bumped, waiting {
		if i == maxLayers {
			return core{}, fmt.Errorf("%w: %d layers found no place for these keys, which seem chosen to collide; try another seed, or a secret", blocked.ErrInvalid, maxLayers)
		}
		l, at := f.layerAfter(i, bucketsFor(keys)), len(payload)
		le.PutUint32(directory[4*i:], uint32(l.blocks()/2))
		payload, err = extended(payload, l.bytes())
		if err != nil {
			return core{}, err
		}
		l.data = payload[at:]
		if err := l.fill(shards, bumped); err != nil {
			return core{}, err
		}
		waiting.Close()
		shards, keys, err = bumped.Shards(shardKeys)
		if err != nil {
			return core{}, err
		}
	}
	err = f.attach(append(payload, directory[:]...))
	return f, err
}

// extended returns payload with n more zeros, and room for the directory. The first call also leaves
// room for the later layers, since a copy would double the memory.
func extended(payload []byte, n uint64) ([]byte, error) {
	size := uint64(len(payload)) + n
	if size+directoryBytes <= uint64(cap(payload)) {
		return payload[:size], nil
	}
	// Their blocks are wide, and so up to twice as large as the first layer's.
	larger, err := mem.Alloc(size + 5*n/(2*keysPerBump) + directoryBytes)
	if err != nil {
		return nil, err
	}
	copy(larger, payload)
	return larger[:size], nil
}

// fill solves the layer on every core, and gives the keys that it bumps to the next.
func (l *layer) fill(shards []tally.Shard, bumped *tally.Buckets) error {
	var adding sync.Mutex
	return cores.Each(len(shards), func(s *solver, i int) error {
		if err := s.solve(l, shards[i:]); err != nil {
			return err
		}
		mixAll(s.bumped)
		adding.Lock()
		defer adding.Unlock()
		return bumped.Add(s.bumped)
	})
}
