package tally

import "math/bits"

// Shard is some neighbouring buckets, which one core turns into its part of a filter.
type Shard struct {
	// Keys counts its distinct hashes.
	Keys uint64
	// Least is the least hash that belongs in it.
	Least uint64

	buckets    *Buckets
	first, end int
}

// ShardsFor returns into how many shards so many keys go, if a shard is to have at most perShard on average.
// It is a power of two, and no more than there are buckets.
func ShardsFor(keys, perShard uint64) int {
	return 1 << min(bits.Len64((max(keys, 1)-1)/perShard), BucketBits)
}

// Shards counts the distinct hashes, on every core, and groups the buckets as [ShardsFor] says.
func (b *Buckets) Shards(perShard uint64) (shards []Shard, keys uint64, err error) {
	counts, keys, err := b.Count()
	if err != nil {
		return nil, 0, err
	}
	shards = make([]Shard, ShardsFor(keys, perShard))
	width := BucketCount / len(shards)
	for i := range shards {
		s := Shard{Least: uint64(i*width) << (64 - BucketBits), buckets: b, first: i * width, end: (i + 1) * width}
		for _, n := range counts[s.first:s.end] {
			s.Keys += n
		}
		shards[i] = s
	}
	return shards, keys, nil
}

// Distinct is [Buckets.Distinct] for each of the shard's buckets.
func (s *Shard) Distinct(scratch *Scratch, use func(hashes []uint64) error) (err error) {
	for i := s.first; i < s.end && err == nil; i++ {
		err = s.buckets.Distinct(i, scratch, use)
	}
	return err
}
