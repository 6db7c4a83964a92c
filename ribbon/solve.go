package ribbon

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/tally"
)

// solver fills one shard's part of a layer, by Gaussian elimination. Nothing in the result depends on the order of the keys.
//
// A shard's first key may start in the middle of a bucket. That bucket's threshold bumps every key of the shard before,
// and at least a whole block. So no key has slots on both sides of a cut, and the shards need nothing from each other.
type solver struct {
	scratch tally.Scratch
	hashes  []uint64
	sorted  []uint64 // by start
	ends    []uint32 // for each slot, where the hashes that start before it end in sorted
	rows    []equation
	pivots  []int
	bumped  []uint64
}

// equation says that the rows of the slots that it picks xor to want. It is kept at the first of them.
type equation struct{ picks, want uint64 }

// solve takes the shard to solve, and those that follow it.
func (s *solver) solve(l *layer, shards []tally.Shard) error {
	least := l.start(shards[0].Least)
	from, to := least/bucketSlots, l.blocks()/2 // in buckets
	firstBlock, lastBlock, threshold := 2*from, l.blocks()-1, 0
	if least > 0 {
		firstBlock, threshold = firstBlock+1, max(blockSlots, int(least%bucketSlots)+1)
	}
	if len(shards) > 1 {
		to = l.start(shards[1].Least) / bucketSlots
		lastBlock = 2 * to
	}
	owned := int(to-from) * bucketSlots
	if err := s.sort(l, &shards[0], from*bucketSlots, owned+bucketSlots); err != nil {
		return err
	}
	s.rows = mem.Resized(s.rows, owned+blockSlots)
	clear(s.rows)
	s.bumped = append(s.bumped[:0], s.sorted[s.ends[owned]:]...)
	for bucket := from; bucket < to; bucket++ {
		first := int(bucket-from) * bucketSlots
		threshold = s.addBucket(first, threshold)
		s.bumped = append(s.bumped, s.sorted[s.ends[first]:s.ends[first+threshold]]...)
		l.data[l.thresholdAt(2*bucket)], threshold = byte(threshold), 0
	}
	var columns [maxColumns]uint64
	for block := lastBlock + 1; block > firstBlock; {
		block--
		words := columns[:l.columns(block)]
		substitute(words, s.rows[(block-2*from)*blockSlots:][:blockSlots])
		for i, word := range words {
			le.PutUint64(l.data[l.offset(block)+8*uint64(i):], word)
		}
	}
	return nil
}

// sort orders the shard's hashes, all of which start in so many slots from the first.
func (s *solver) sort(l *layer, shard *tally.Shard, first uint64, slots int) error {
	if shard.Keys > math.MaxInt32 {
		return fmt.Errorf("%w: %d keys fall into one shard, and seem chosen to; try another seed, or a secret", blocked.ErrTooLarge, shard.Keys)
	}
	if err := mem.Check(16*shard.Keys + 20*uint64(slots)); err != nil {
		return err
	}
	s.hashes = mem.Resized(s.hashes, int(shard.Keys))[:0]
	s.sorted, s.ends = mem.Resized(s.sorted, int(shard.Keys)), mem.Resized(s.ends, slots+2)
	err := shard.Distinct(&s.scratch, func(hashes []uint64) error {
		s.hashes = append(s.hashes, hashes...)
		return nil
	})
	ends, sorted := s.ends, s.sorted
	clear(ends)
	for _, x := range s.hashes {
		ends[l.start(x)-first+2]++
	}
	var sum uint32
	for i, n := range ends {
		sum += n
		ends[i] = sum
	}
	for _, x := range s.hashes {
		next := &ends[l.start(x)-first+1]
		sorted[*next] = x
		*next++
	}
	return err
}

// addBucket adds the keys of the bucket that starts at slot first, from its end down to the least threshold.
// It stops at the first start whose keys do not all fit, and returns the threshold.
func (s *solver) addBucket(first, least int) (threshold int) {
	for offset := bucketSlots - 1; offset >= least; offset-- {
		start := first + offset
		s.pivots = s.pivots[:0]
		for _, x := range s.sorted[s.ends[start]:s.ends[start+1]] {
			pivot := insert(s.rows, start, equation{picks(x), fingerprint(x)})
			if pivot < 0 {
				// No other equation has been reduced by these.
				for _, undone := range s.pivots {
					s.rows[undone] = equation{}
				}
				return offset + 1
			}
			s.pivots = append(s.pivots, pivot)
		}
	}
	return least
}

// insert reduces e until its first slot is free, and returns that slot. It returns −1 if nothing is left of e.
func insert(rows []equation, slot int, e equation) int {
	for {
		taken := rows[slot]
		if taken.picks == 0 {
			rows[slot] = e
			return slot
		}
		e.picks ^= taken.picks
		e.want ^= taken.want
		if e.picks == 0 {
			return -1
		}
		skip := bits.TrailingZeros64(e.picks)
		slot, e.picks = slot+skip, e.picks>>(skip&63)
	}
}

// substitute turns the columns of the next block into those of the block that has these equations. A slot without one is 0.
func substitute(columns []uint64, block []equation) {
	for slot := len(block) - 1; slot >= 0; slot-- {
		e := block[slot]
		for i, column := range columns {
			column <<= 1
			columns[i] = column | (uint64(bits.OnesCount64(column&e.picks))^e.want)&1
			e.want >>= 1
		}
	}
}
