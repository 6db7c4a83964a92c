package fuse

import (
	"slices"

	"github.com/blocked/blocked/internal/model"
)

// skewed reports whether a shard was sized for more keys than chance gives it.
// Within a shard the hashes are mixed again, and the slots show nothing of them.
func (f *core) skewed() bool {
	shards := uint64(len(f.shards))
	largest := shardFor(uint64(model.Most(float64(f.base.Capacity)/float64(shards), 1, shards)))
	// Sizes are rounded to whole segments, so fewer keys can take a little more room.
	limit := largest.size() + 2*largest.segmentLen
	return shards > 1 && slices.ContainsFunc(f.shards, func(s shard) bool { return s.size() > limit })
}
