package ribbon

import (
	"fmt"
	"math"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
)

const (
	maxKeys = 1 << 38
	// A large layer has one slot fewer than keys for each so many keys. More slots would stay empty; fewer would bump more keys.
	keysPerMissingSlot = 64
	// spareSlots lets a small layer hold all its keys, since one more layer would cost more.
	spareSlots = 16
	// As measured, a large layer bumps about one key in 55, and leaves one slot in 220 empty.
	keysPerBump, slotsPerGap = 55, 220
)

func bucketsFor(keys uint64) uint64 {
	return (keys - keys/keysPerMissingSlot + spareSlots + bucketSlots - 1) / bucketSlots
}

// aim returns a rate a little below the target, so that a measured one is below it too. A low rate is measured less exactly,
// and has bits to spare: the margin is 0.5% for each halving of the rate, up to 5%.
func aim(rate float64) float64 {
	_, exponent := math.Frexp(rate)
	return rate * float64(200-min(max(-exponent, 1), 10)) / 200
}

// shapeFor returns the fewest columns that deliver the rate. A bumped key meets only wide blocks, which can only lower it.
func shapeFor(keys uint64, rate float64) (shape, error) {
	if err := container.CheckRate(rate); err != nil {
		return shape{}, err
	}
	if keys > maxKeys {
		return shape{}, fmt.Errorf("%w: %d keys are past the limit of 2^38", blocked.ErrTooLarge, keys)
	}
	// An absent key also passes if a key in the filter has its 64-bit hash. The conversion forbids a fused operation.
	left := aim(rate) - float64(float64(keys)/0x1p64)
	if left < 0x1p-64 {
		return shape{}, fmt.Errorf("%w: 64-bit hashes cannot deliver a rate of %v for %d keys; a rate of %.2g would work",
			blocked.ErrInvalid, rate, keys, 1.15*float64(keys+1)/0x1p64)
	}
	// left is 2^−wide × (1 + the share of narrow blocks).
	fraction, exponent := math.Frexp(left)
	s := shape{wide: uint64(1 - exponent)}
	if s.wide > 1 && keys > 0 {
		s.narrow = uint64((2*fraction - 1) * float64(2*bucketsFor(keys)-1))
	}
	return s, nil
}

// BytesFor estimates the memory of a filter of that many distinct keys, without building it.
// The real size depends on how many keys are bumped. From 100,000 keys on, it differs by less than 0.5%.
func BytesFor(keys uint64, rate float64) (uint64, error) {
	s, err := shapeFor(keys, rate)
	if err != nil {
		return 0, err
	}
	total := uint64(directoryBytes)
	for i := 0; keys > 0; i++ {
		l := s.layerAfter(i, bucketsFor(keys))
		slots := l.blocks() * blockSlots
		total, keys = total+l.bytes(), keys-min(keys, slots-slots/slotsPerGap-spareSlots)
	}
	return total, nil
}

// rate returns the chance that an absent key passes the layer, and the chance that it is bumped.
func (l *layer) rate() (passes, bumped float64) {
	var kept [2]uint64 // the starts that are not bumped, in wide blocks and in narrow ones
	for block := range l.blocks() - 1 {
		threshold, before := uint64(l.data[l.thresholdAt(block)]), block%2*blockSlots
		kept[l.wide-l.columns(block)] += blockSlots - min(max(threshold, before)-before, blockSlots)
	}
	starts := float64(l.starts)
	return math.Ldexp(float64(kept[0]+2*kept[1])/starts, -int(l.wide)), float64(l.starts-kept[0]-kept[1]) / starts
}

// Stats reports the filter's state. Count and Capacity are its distinct keys, Parts its layers, and Fill is keys per slot.
// FingerprintBits is the wider of its two widths. Skewed is false: this kind mixes every hash again.
func (f *core) Stats() blocked.Stats {
	f.base.Live()
	defer f.image.Sweep()()
	keys := f.base.Capacity
	rate, reaching, slots := float64(keys)/0x1p64, 1.0, uint64(0)
	for i := range f.layers {
		passes, bumped := f.layers[i].rate()
		rate, reaching, slots = rate+float64(reaching*passes), reaching*bumped, slots+f.layers[i].starts+blockSlots
	}
	return blocked.Stats{
		Bytes: uint64(len(f.data)), Parts: len(f.layers), FingerprintBits: int(f.wide), Capacity: keys, TargetRate: f.base.Rate,
		Fill: float64(keys) / float64(max(1, slots)), Count: keys, Rate: rate,
	}
}
