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
		if f.locks == nil && s.room.Load() >= int64(n) {
			sieve.Drop(s.stages[1:])
			sieve.AddTo(s.stages[0])
			sieve.Report(found, done, n)
			added, _ := sieve.Left()
			s.room.Add(-int64(len(added)))
			done += n
			continue
		}
		// Others may add meanwhile, or the stage may fill up. The sieve still drops the old keys, and warms the cache.
		sieve.Drop(s.stages)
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
