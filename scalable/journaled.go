package scalable

import (
	"fmt"
	"io"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/compose"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keyhash"
)

// journaled is a filter's [compose.Stages].
type journaled struct{ *core }

func init() {
	compose.StagesOf = func(filter io.WriterTo) compose.Stages {
		switch f := filter.(type) {
		case *Filter:
			return journaled{&f.core}
		case *Concurrent:
			return journaled{&f.core}
		}
		return nil
	}
}

func (j journaled) Newest() (stage int, room uint64) {
	s := j.series()
	return len(s.stages) - 1, uint64(max(0, s.room.Load()))
}

func (j journaled) Bytes() uint64 {
	bytes, _ := j.series().spent()
	return bytes
}

func (j journaled) TestAndAdd(hashes []uint64, found []bool) (done int) {
	const fewKeys = 8 // too few to pay for a sieve
	s := j.series()
	if len(hashes) > fewKeys {
		done = j.testAndAddSieved(s, hashes, found)
	}
	for ; done < len(hashes); done++ {
		found[done] = j.contains(hashes[done])
		if found[done] {
			continue
		}
		if s.room.Load() <= 0 {
			break
		}
		s.room.Add(-1)
		s.stages[0].Add(hashes[done])
	}
	return done
}

// testAndAddSieved stops before the keys that may fill the stage.
func (j journaled) testAndAddSieved(s *series, hashes []uint64, found []bool) (done int) {
	var sieve compose.Sieve
	for keys := (keyhash.Keys{Hashes: hashes}); done < len(hashes); {
		n := sieve.Load(&j.base.Hasher, &keys, done)
		sieve.Drop(s.stages[1:])
		if s.room.Load() < int64(n) {
			sieve.Drop(s.stages[:1])
		}
		if !s.takeAll(&sieve) {
			break
		}
		sieve.Report(found, done, n)
		done += n
	}
	return done
}

func (j journaled) Grow() (blocked.Plan, error) {
	err := j.grow(j.series())
	return j.series().stages[0].Plan(), err
}

func (j journaled) Restore(stage int, room uint64, hashes []uint64) error {
	newest, left := j.Newest()
	if stage > newest || stage == newest && left-min(left, uint64(len(hashes))) > room {
		return errGap
	}
	s := j.series()
	s.stages[newest-stage].Plain.AddHashBatchParallel(hashes)
	if stage == newest {
		s.room.Store(int64(min(left, room)))
	}
	return nil
}

var errGap = fmt.Errorf("%w: the journal does not follow on from this filter, which may be an older copy", blocked.ErrIncompatible)

func (j journaled) RestoreStage(stage int, plan blocked.Plan) error {
	s := j.series()
	switch newest, left := j.Newest(); {
	case stage <= newest && s.stages[newest-stage].Plan() == plan:
		return nil
	case stage != newest+1 || left > 0:
		return errGap
	}
	// A stage must have been filled before the next follows, so this bounds the memory by the journal's length.
	uncapped := *j.core
	uncapped.maxBytes = 0
	most, err := uncapped.planNext(s)
	if err != nil || plan.Blocks > 2*most.Blocks || plan.Capacity > most.Capacity || plan.TargetRate > most.TargetRate*1.001 {
		return container.Corrupt("stage %d is none that this filter could grow", stage)
	}
	if err := j.addStage(s.stages, plan); err != nil {
		return err
	}
	if j.maxBytes > 0 { // the writer may have had a higher cap than the saved one
		j.maxBytes = max(j.maxBytes, j.Bytes())
	}
	return nil
}
