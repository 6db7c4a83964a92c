package blocked

import (
	"fmt"
	"math"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/model"
	"github.com/blocked/blocked/internal/option"
)

const (
	blockBytes = 64
	blockBits  = 8 * blockBytes

	// The limits of the file format.
	maxBlocks       = 1 << 32
	maxK            = 16
	maxBlocksPerKey = 4
	sizeLimit       = "the limit of 2^32 blocks (256 GiB)"
)

// Plan is the size of a filter, and what it promises at that size. Making one
// allocates no filter, and gives the same result on every machine.
type Plan struct {
	// Capacity is how many distinct keys the filter is meant to hold.
	Capacity uint64 `json:"capacity"`
	// TargetRate is the highest false-positive rate to expect with up to Capacity keys.
	TargetRate float64 `json:"target_rate"`
	// Blocks is the number of 64-byte blocks, from 1 to 2^32.
	Blocks uint64 `json:"blocks"`
	// K is how many bits a key sets in each of its blocks, from 1 to 16.
	K int `json:"k"`
	// BlocksPerKey is how many blocks a key is spread over, from 1 to 4.
	BlocksPerKey int `json:"blocks_per_key"`
}

// PlanForRate returns the smallest filter that holds capacity keys at the given
// false-positive rate. It takes the options of [New]; only [WithBlocksPerKey] and [WithAutoBlocksPerKey] change the result.
//
// Stored shards must merge with new ones, so no release changes the plan for given arguments.
func PlanForRate(capacity uint64, rate float64, opts ...Option) (Plan, error) {
	v, err := parseCreating(opts, option.AutoBlocksPerKey)
	if err != nil {
		return Plan{}, err
	}
	if err := container.CheckRate(rate); err != nil {
		return Plan{}, err
	}
	if v.Has(option.AutoBlocksPerKey) {
		return planChoosingBlocks(capacity, rate)
	}
	return smallestPlan(capacity, rate, v.BlocksPerKey)
}

func smallestPlan(capacity uint64, rate float64, blocksPerKey int) (Plan, error) {
	shape, ok := (model.Shape{BlocksPerKey: blocksPerKey}).Smallest(capacity, rate)
	if !ok {
		return Plan{}, undeliverable(capacity, rate, blocksPerKey)
	}
	return newPlan(capacity, rate, shape), nil
}

// planChoosingBlocks takes more blocks per key only where they save over 10% of the space.
func planChoosingBlocks(capacity uint64, rate float64) (Plan, error) {
	best, err := smallestPlan(capacity, rate, 1)
	// One block per key is within 10% of the classic filter down to this rate.
	if err == nil && rate >= 1e-3 && best.Blocks >= 1024 {
		return best, nil
	}
	for n := 2; n <= maxBlocksPerKey; n++ {
		plan, planErr := smallestPlan(capacity, rate, n)
		// If none will do, the last error has the best advice.
		if err != nil || planErr == nil && 10*plan.Blocks < 9*best.Blocks {
			best, err = plan, planErr
		}
	}
	return best, err
}

// PlanForBitsPerKey returns the filter with the lowest rate that spends the
// given bits on each of capacity keys, rounded up to whole blocks.
func PlanForBitsPerKey(capacity uint64, bitsPerKey float64, opts ...Option) (Plan, error) {
	if !(bitsPerKey > 0) || math.IsInf(bitsPerKey, 0) {
		return Plan{}, fmt.Errorf("%w: bits per key must be a number above 0, such as 10; got %v", ErrInvalid, bitsPerKey)
	}
	blocks := math.Ceil(float64(capacity) * bitsPerKey / blockBits)
	if blocks > model.MaxBlocks {
		return Plan{}, fmt.Errorf("%w: %d keys at %v bits each are past %s; at most %.0f keys fit",
			ErrTooLarge, capacity, bitsPerKey, sizeLimit, math.Floor(model.MaxBlocks*blockBits/bitsPerKey))
	}
	return planForBlocks(capacity, model.RoundUp(max(1, uint64(blocks))), opts)
}

// PlanForBytes returns the filter with the lowest rate for capacity keys whose blocks fit in budget bytes.
func PlanForBytes(capacity, budget uint64, opts ...Option) (Plan, error) {
	switch {
	case budget < blockBytes:
		return Plan{}, fmt.Errorf("%w: a budget of %d bytes; the smallest filter takes %d", ErrInvalid, budget, blockBytes)
	case budget/blockBytes > model.MaxBlocks:
		return Plan{}, fmt.Errorf("%w: a budget of %s is past %s", ErrTooLarge, mem.Size(budget), sizeLimit)
	}
	return planForBlocks(capacity, model.RoundDown(budget/blockBytes), opts)
}

// Bytes returns the memory that the filter's blocks take.
func (p Plan) Bytes() uint64 { return p.Blocks * blockBytes }

// RateAt returns the false-positive rate to allow for when the filter holds
// that many distinct keys, which may be more than its capacity.
// It is NaN if Blocks, K or BlocksPerKey is out of range.
func (p Plan) RateAt(keys uint64) float64 {
	if p.checkShape() != nil {
		return math.NaN()
	}
	return p.shape().Rate(keys)
}

func newPlan(capacity uint64, rate float64, s model.Shape) Plan {
	return Plan{Capacity: capacity, TargetRate: rate, Blocks: s.Blocks, K: s.K, BlocksPerKey: s.BlocksPerKey}
}

func (p Plan) shape() model.Shape {
	return model.Shape{Blocks: p.Blocks, K: p.K, BlocksPerKey: p.BlocksPerKey}
}

func planForBlocks(capacity, blocks uint64, opts []Option) (Plan, error) {
	v, err := parseCreating(opts, 0)
	if err != nil {
		return Plan{}, err
	}
	shape, rate := model.Shape{Blocks: blocks, BlocksPerKey: v.BlocksPerKey}.Best(capacity)
	if rate >= 1 {
		return Plan{}, fmt.Errorf("%w: %d keys would set every bit of %s; allow at least 1 bit per key (10 give a rate of 1%%)",
			ErrInvalid, capacity, mem.Size(blocks*blockBytes))
	}
	return newPlan(capacity, rate, shape), nil
}

// parseCreating parses the options of a new filter, and fills in the default blocks per key.
func parseCreating(opts []Option, more option.Names) (option.Values, error) {
	v, err := option.Parse(opts, option.Creating|option.BlocksPerKey|more)
	if err != nil {
		return v, err
	}
	if v.Has(option.BlocksPerKey) && v.Has(option.AutoBlocksPerKey) {
		return v, fmt.Errorf("%w: give WithBlocksPerKey or WithAutoBlocksPerKey, not both", ErrInvalid)
	}
	if !v.Has(option.BlocksPerKey) {
		v.BlocksPerKey = 1
	}
	if v.BlocksPerKey < 1 || v.BlocksPerKey > maxBlocksPerKey {
		return v, fmt.Errorf("%w: blocks per key must be 1 to %d; got %d", ErrInvalid, maxBlocksPerKey, v.BlocksPerKey)
	}
	return v, nil
}

// checkShape says which of the plan's dimensions is out of range.
func (p Plan) checkShape() error {
	switch {
	case p.Blocks < 1 || p.Blocks > maxBlocks:
		return fmt.Errorf("the block count must be 1 to 2^32; got %d", p.Blocks)
	case p.K < 1 || p.K > maxK:
		return fmt.Errorf("k must be 1 to %d; got %d", maxK, p.K)
	case p.BlocksPerKey < 1 || p.BlocksPerKey > maxBlocksPerKey:
		return fmt.Errorf("blocks per key must be 1 to %d; got %d", maxBlocksPerKey, p.BlocksPerKey)
	}
	return nil
}

// check refuses a plan, perhaps written by hand, that would break its own promise.
func (p Plan) check() error {
	if err := p.checkShape(); err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if least := p.shape().Rate(p.Capacity); !(p.TargetRate > 0 && p.TargetRate < 1 && p.TargetRate >= least) {
		return fmt.Errorf("%w: the plan promises a rate of %v; for %d keys it must be at least %v, above 0 and below 1",
			ErrInvalid, p.TargetRate, p.Capacity, least)
	}
	return nil
}

// undeliverable says why no filter holds capacity keys at rate, and what would work.
func undeliverable(capacity uint64, rate float64, blocksPerKey int) error {
	blocks := model.Sparsest(capacity, blocksPerKey)
	largest, lowest := model.Shape{Blocks: blocks, BlocksPerKey: blocksPerKey}.Best(capacity)
	var remedy string
	if lowest < 0.9 {
		// The factor keeps the printed value, which is rounded, on the side that works.
		remedy = fmt.Sprintf("; a rate of %.2g would work", lowest*1.06)
	}
	for more := blocksPerKey + 1; more <= maxBlocksPerKey; more++ {
		if _, ok := (model.Shape{BlocksPerKey: more}).Smallest(capacity, rate); ok {
			remedy += fmt.Sprintf("; %d blocks per key would work", more)
			break
		}
	}
	if blocks < model.MaxBlocks {
		return fmt.Errorf("%w: a rate of %v cannot be delivered for %d keys with %d block(s) per key%s",
			ErrInvalid, rate, capacity, blocksPerKey, remedy)
	}

	var fit uint64
	for largest.K = 1; largest.K <= model.MaxK; largest.K++ {
		fit = max(fit, largest.Capacity(rate, capacity))
	}
	if _, ok := (model.Shape{BlocksPerKey: blocksPerKey}).Smallest(fit, rate); ok {
		remedy += fmt.Sprintf("; a capacity of %d would work", fit)
	}
	return fmt.Errorf("%w: %d keys at a rate of %v are past %s%s", ErrTooLarge, capacity, rate, sizeLimit, remedy)
}
