package fuse

import (
	"bytes"
	"fmt"
	"math/bits"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/tally"
)

const (
	// shardKeys is the most keys of an average shard, until there is one for each bucket of hashes.
	// Smaller shards need more slots per key, and larger ones more memory to build.
	shardKeys = 1 << 20
	maxKeys   = 1 << 38
)

// widthFor returns the narrowest slots that deliver the rate.
func widthFor(keys uint64, rate float64) (width, error) {
	if err := container.CheckRate(rate); err != nil {
		return 0, err
	}
	// An absent key also passes if a key in the filter has its 64-bit hash.
	switch lowest := 0x1p-32 + float64(keys)/0x1p64; {
	case keys > maxKeys:
		return 0, fmt.Errorf("%w: %d keys are past the limit of 2^38", blocked.ErrTooLarge, keys)
	case rate >= 0.0039: // a little below 2^−8: see shard.rate
		return 0, nil
	case rate >= 1.53e-5: // 2^−16, and the collisions of maxKeys hashes
		return 1, nil
	case rate >= lowest:
		return 2, nil
	default:
		return 0, fmt.Errorf("%w: a fuse filter cannot deliver a rate of %v; a rate of %.2g would work", blocked.ErrInvalid, rate, 1.06*lowest)
	}
}

// shardFor sizes a shard by Graf and Lemire's formulas, in integers so that every machine agrees:
// segments of 2^⌊log2(keys) / 1.7355 + 2.25⌋ slots, and 0.875 + 4.983 / log2(keys) slots per key.
func shardFor(keys uint64) shard {
	const (
		one = 1 << 16
		// With fewer slots per key, too few stay empty to bring 8 bits down to a rate of 0.39%.
		leastPerKey = 1138 * one / 1000
	)
	n := max(keys, 2)
	whole := bits.Len64(n) - 1
	log2 := uint64(whole-1)*one + n*one>>whole // linear between powers of two
	segmentLen := min(uint64(1)<<((log2*10000/17355+9*one/4)/one), maxSegmentLen)
	slots := keys * max(7*one/8+4983*one*one/1000/log2, leastPerKey) / one
	return shard{span: (max(3, (slots+segmentLen-1)/segmentLen) - 2) * segmentLen, segmentLen: segmentLen}
}

// BytesFor estimates the memory of a filter of that many distinct keys, without building it.
// The real size depends on how the keys fall into shards, and can differ by about 1%.
func BytesFor(keys uint64, rate float64) (uint64, error) {
	w, err := widthFor(keys, rate)
	if err != nil {
		return 0, err
	}
	shards := tally.ShardsFor(keys, shardKeys)
	s := shardFor(keys / uint64(shards))
	return directoryBytes(shards) + uint64(shards)*s.size()<<w, nil
}

// rate returns the chance that an absent key passes the shard. It is below
// 2^−bits, since a key whose three slots were all left empty never passes.
func (s *shard) rate(w width) float64 {
	chance := 1 / float64(uint64(1)<<w.bits())
	if w != 0 {
		return chance // no sizing rests on the difference
	}
	var first, second, allEmpty float64
	for at := uint64(0); at < s.size(); at += s.segmentLen {
		zeros := float64(bytes.Count(s.slots[at:at+s.segmentLen], []byte{0})) / float64(s.segmentLen)
		empty := max(0, zeros-chance) / (1 - chance) // a filled slot can hold 0 too
		allEmpty += float64(first * second * empty)
		first, second = second, empty
	}
	return chance * (1 - allEmpty/float64(s.span/s.segmentLen))
}

// Stats reports the filter's state. Count and Capacity are its distinct keys, and Fill is keys per slot.
func (f *core) Stats() blocked.Stats {
	f.base.Live()
	defer f.image.Sweep()()
	keys := f.base.Capacity
	var sum float64
	for i := range f.shards {
		sum += f.shards[i].rate(f.width)
	}
	return blocked.Stats{
		Bytes: uint64(len(f.data)), Parts: len(f.shards), FingerprintBits: int(f.bits()), Capacity: keys, TargetRate: f.base.Rate,
		Fill: float64(keys) / float64(len(f.slots)>>f.width), Count: keys, Rate: sum/float64(len(f.shards)) + float64(keys)/0x1p64,
		Skewed: f.skewed(),
	}
}
