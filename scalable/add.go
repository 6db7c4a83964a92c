package scalable

import (
	"github.com/blocked/blocked/internal/compose"
	"github.com/blocked/blocked/internal/keyhash"
)

func (f *core) tryAdd(hash uint64) error {
	_, err := f.tryTestAndAdd(hash)
	return err
}

func (f *core) tryTestAndAdd(hash uint64) (bool, error) {
	if f.contains(hash) {
		return true, nil
	}
	if f.locks == nil {
		return false, f.addAbsent(hash)
	}
	return f.testAndAddLocked(hash)
}

func (f *core) testAndAddLocked(hash uint64) (bool, error) {
	lock := f.locks.For(hash)
	lock.Lock()
	defer lock.Unlock()
	if f.contains(hash) {
		return true, nil
	}
	return false, f.addAbsent(hash)
}

// addAbsent takes room before it sets any bit, so that a save never finds more keys than were counted.
func (f *core) addAbsent(hash uint64) error {
	for {
		s := f.series()
		if s.room.Add(-1) >= 0 {
			s.stages[0].Add(hash)
			return nil
		}
		if err := f.grow(s); err != nil {
			return err
		}
	}
}

func (f *core) tryTestAndAddKeys(keys *keyhash.Keys, found []bool) (int, error) {
	return f.addKeys(keys, keys.Answers(found))
}

func (f *core) tryAddKeys(keys *keyhash.Keys) (int, error) { return f.addKeys(keys, nil) }

// addKeys also gives the answers, unless found is nil.
func (f *core) addKeys(keys *keyhash.Keys, found []bool) (done int, err error) {
	var sieve compose.Sieve
	for done < keys.Len() {
		s := f.series()
		n := sieve.Load(&f.base.Hasher, keys, done)
		if f.addAtOnce(s, &sieve) {
			sieve.Report(found, done, n)
			done += n
			continue
		}
		// The stage may fill up, or the keys are few. The sieve has dropped old keys, and warmed the cache.
		sieve.Report(found, done, n)
		hashes, indexes := sieve.Left()
		for i, hash := range hashes {
			seen, err := f.tryTestAndAdd(hash)
			at := done + int(indexes[i])
			if err != nil {
				return at, err
			} else if found != nil {
				found[at] = seen
			}
		}
		done += n
	}
	return done, nil
}

// allLocksFrom is the fewest new keys for which taking every lock costs less than taking one for each.
const allLocksFrom = 64

// addAtOnce adds all the sieve's keys to the newest stage, and leaves those that were new. It returns false if it has added none.
func (f *core) addAtOnce(s *series, sieve *compose.Sieve) (added bool) {
	if f.locks == nil {
		sieve.Drop(s.stages[1:])
		return s.takeAll(sieve)
	}
	// The cache misses come first, with no lock.
	sieve.Drop(s.stages)
	if hashes, _ := sieve.Left(); len(hashes) < allLocksFrom {
		return false
	}
	f.locks.WithAll(func() {
		// No other add is under way now, so none can be about to set a key in an older stage. One may have done so since the probe.
		if s == f.series() {
			sieve.Drop(s.stages[1:])
			added = s.takeAll(sieve)
		}
	})
	return added
}

// takeAll takes the room first, as addAbsent does, and gives back what the keys did not need.
func (s *series) takeAll(sieve *compose.Sieve) bool {
	hashes, _ := sieve.Left()
	if s.room.Load() < int64(len(hashes)) {
		return false
	}
	s.room.Add(-int64(len(hashes)))
	sieve.AddTo(s.stages[0])
	fresh, _ := sieve.Left()
	s.room.Add(int64(len(hashes) - len(fresh)))
	return true
}
