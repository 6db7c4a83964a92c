package scalable

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/compose"
	"github.com/blocked/blocked/internal/mem"
)

const (
	minStage  = 256
	maxStages = 128
	// share is how much of the unspent rate a stage gets.
	share = 1.0 / 8
	// A stage below smallStage bytes is followed by one of four times its capacity, and a larger one by one of twice.
	smallStage = 1 << 20
)

// series is the stages at one time. Only room ever changes.
type series struct {
	stages []compose.Part // the newest first: it has the most keys
	room   atomic.Int64   // how many more keys the newest takes; none if negative
}

func newSeries(stages []compose.Part, room uint64) *series {
	s := &series{stages: stages}
	s.room.Store(int64(room))
	return s
}

// spent returns the stages' memory, and the sum of their target rates.
func (s *series) spent() (bytes uint64, rate float64) {
	for _, stage := range s.stages {
		plan := stage.Plan()
		bytes, rate = bytes+plan.Bytes(), rate+plan.TargetRate
	}
	return bytes, rate
}

// room is less than the capacity, which also counts the new keys that a stage takes for old ones.
func room(p blocked.Plan) uint64 { return p.Capacity - uint64(float64(p.Capacity)*p.TargetRate) }

// planStage returns a stage with room for that many keys.
func planStage(keys uint64, unspent float64) (blocked.Plan, error) {
	rate := unspent * share
	plan, err := blocked.PlanForRate(uint64(min(math.Ceil(float64(keys)/(1-rate)), 1<<62)), rate, blocked.WithAutoBlocksPerKey())
	if errors.Is(err, blocked.ErrInvalid) { // its advice is for the stage's rate, which the caller never chose
		err = fmt.Errorf("%w: 64-bit hashes cannot keep so low a rate for %d more keys; choose a higher one", blocked.ErrInvalid, keys)
	}
	return plan, err
}

func (f *core) addStage(older []compose.Part, plan blocked.Plan) error {
	filter, err := blocked.NewFromPlan(plan)
	if err != nil {
		return err
	}
	stage := compose.Part{Plain: filter}
	if f.locks != nil {
		stage = stage.Share()
	}
	f.growth.current.Store(newSeries(slices.Concat([]compose.Part{stage}, older), room(plan)))
	return nil
}

// grow adds a stage to s, unless another goroutine has.
func (f *core) grow(s *series) error {
	g := f.growth
	g.Lock()
	defer g.Unlock()
	if g.current.Load() != s {
		return nil
	}
	if g.full == nil {
		plan, err := f.planNext(s)
		if err == nil {
			return f.addStage(s.stages, plan)
		}
		g.full = fmt.Errorf("%w: %w", blocked.ErrFull, err)
	}
	return g.full
}

func (f *core) planNext(s *series) (blocked.Plan, error) {
	if len(s.stages) == maxStages {
		return blocked.Plan{}, fmt.Errorf("it has reached the limit of %d stages", maxStages)
	}
	last := s.stages[0].Plan()
	keys := max(minStage, 2*last.Capacity)
	if last.Bytes() < smallStage {
		keys *= 2
	}
	bytes, rate := s.spent()
	plan, err := planStage(keys, f.base.Rate-rate)
	if err != nil || f.maxBytes == 0 || bytes+plan.Bytes() <= f.maxBytes {
		return plan, err
	}
	// The last stage takes what is left under the cap. Its size is close to proportional to its keys.
	for left := f.maxBytes - bytes; err == nil && keys >= minStage; plan, err = planStage(keys, f.base.Rate-rate) {
		if plan.Bytes() <= left {
			return plan, nil
		}
		keys = uint64(float64(keys) * 0.999 * float64(left) / float64(plan.Bytes()))
	}
	return plan, fmt.Errorf("it has reached its cap of %s", mem.Size(f.maxBytes))
}
