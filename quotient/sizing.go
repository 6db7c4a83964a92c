package quotient

import (
	"fmt"
	"math"
	"math/bits"
	"runtime"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/mem"
)

const (
	// designLoad is the most keys per home. Beyond it, adds move very long rows of slots.
	designLoad = 0.97
	maxHomes   = 1 << 38
)

// maxWidth keeps fingerprints below 2^58, so that 64-bit hashes spread evenly over them.
func maxWidth(homes uint64) uint64 { return uint64(58 - bits.Len64(homes-1)) }

// New returns an empty filter that takes capacity keys, with a false-positive rate of at most rate.
// Each doubling doubles the rate at capacity, so ask for half the rate for each that you expect.
func New(capacity uint64, rate float64, opts ...blocked.Option) (*Filter, error) {
	base, _, err := container.NewBase(capacity, rate, opts, 0)
	if err != nil {
		return nil, err
	}
	t, err := plan(capacity, rate)
	if err == nil {
		t.data, err = mem.Alloc(t.bytes())
	}
	return loaded(core{base: base, slotArray: t}, err)
}

// BytesFor returns the memory that [New] would take, without allocating it.
func BytesFor(capacity uint64, rate float64) (uint64, error) {
	t, err := plan(capacity, rate)
	if err != nil {
		return 0, err
	}
	return t.bytes(), nil
}

// plan returns the smallest slot array with the rate. A lower load can cost less than one more bit in every slot.
func plan(capacity uint64, rate float64) (best slotArray, err error) {
	if err := container.CheckRate(rate); err != nil {
		return best, err
	}
	keys := max(float64(capacity), math.Floor(designLoad*blockSlots)) // or a tiny filter would have no bits to double with
	if keys > designLoad*maxHomes {
		return best, fmt.Errorf("%w: %d keys are past the limit of 2^38 slots", blocked.ErrTooLarge, capacity)
	}
	for width := uint64(1); width <= maxWidth(blockSlots); width++ {
		blocks := math.Ceil(keys / min(designLoad, math.Ldexp(rate, int(width))) / blockSlots)
		if blocks > maxHomes/blockSlots {
			continue
		}
		t := slotArray{homes: uint64(blocks) * blockSlots, width: width}
		if width <= maxWidth(t.homes) && (best.homes == 0 || t.bytes() < best.bytes()) {
			best = t
		}
	}
	if best.homes == 0 {
		return best, fmt.Errorf("%w: a quotient filter cannot hold %d keys at a rate of %v; a rate of %.2g would work",
			blocked.ErrInvalid, capacity, rate, 1.06*keys/0x1p57)
	}
	return best, nil
}

// rateAt bounds the chance that an absent key has the fingerprint of one of so many others.
func (t *slotArray) rateAt(keys uint64) float64 { return float64(keys) / float64(t.universe()) }

// Stats reports the filter's state. Fill is the share of slots taken, and Count is exact, with
// every copy of a key. FingerprintBits is what a slot stores of a fingerprint. It reads at most 1,024 words, for Skewed.
func (f *core) Stats() blocked.Stats {
	f.base.Live()
	defer runtime.KeepAlive(f) // it reads only a sample, and so is no sweep
	return blocked.Stats{
		Bytes: f.bytes(), FingerprintBits: int(f.width), Capacity: f.base.Capacity, TargetRate: f.base.Rate,
		Fill: float64(f.count) / float64(f.homes), Count: f.count, Rate: f.rateAt(f.count), Skewed: f.skewed(),
	}
}
