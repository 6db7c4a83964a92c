package durable

import (
	"sync"

	"github.com/blocked/blocked/internal/journal"
	"github.com/blocked/blocked/internal/keyhash"
)

// run is the buffers of an add. They are pooled, since they are too large to clear for a few keys.
type run struct {
	hashes [journal.MaxRun]uint64
	found  [journal.MaxRun]bool
}

var runs = sync.Pool{New: func() any { return new(run) }}

func (f *core) tryAdd(hash uint64) error {
	_, err := f.tryTestAndAdd(hash)
	return err
}

func (f *core) tryTestAndAdd(hash uint64) (bool, error) {
	if f.contains(hash) {
		return true, f.failure.Err()
	}
	r := runs.Get().(*run)
	defer runs.Put(r)
	r.hashes[0] = hash
	n, err := f.addRun(r.hashes[:1], r.found[:1])
	return n == 1 && r.found[0], err
}

func (f *core) tryAddKeys(keys *keyhash.Keys) (int, error) { return f.addKeys(keys, nil) }

func (f *core) tryTestAndAddKeys(keys *keyhash.Keys, found []bool) (int, error) {
	return f.addKeys(keys, keys.Answers(found))
}

// addKeys also gives the answers, unless found is nil.
func (f *core) addKeys(keys *keyhash.Keys, found []bool) (done int, err error) {
	r := runs.Get().(*run)
	defer runs.Put(r)
	for hasher := f.base.Live(); done < keys.Len() && err == nil; {
		hashes := hasher.Fill(r.hashes[:], keys, done)
		var n int
		n, err = f.addRun(hashes, r.found[:len(hashes)])
		if found != nil {
			copy(found[done:], r.found[:n])
		}
		done += n
	}
	if keys.Len() == 0 {
		err = f.failure.Err()
	}
	return done, err
}

// addRun waits first if the disk has fallen behind, so that an error comes before any key is added.
func (f *core) addRun(hashes []uint64, found []bool) (int, error) {
	f.keepPace()
	if f.fixed == nil {
		return f.addGrowing(hashes, found)
	}
	f.gate.RLock()
	defer f.gate.RUnlock()
	if err := f.failure.Err(); err != nil {
		return 0, err
	}
	if len(hashes) == 1 {
		found[0] = f.fixed.TestAndAddHash(hashes[0])
	} else {
		f.fixed.TestAndAddHashBatch(hashes, found)
	}
	f.journal.Load().Append(0, 0, hashes, found)
	return len(hashes), nil
}

// addGrowing has the gate to itself, so that the journal has the keys in the order in which they filled the stages.
func (f *core) addGrowing(hashes []uint64, found []bool) (done int, err error) {
	f.gate.Lock()
	defer f.gate.Unlock()
	if err := f.failure.Err(); err != nil {
		return 0, err
	}
	for w := f.journal.Load(); ; {
		n := f.stages.TestAndAdd(hashes[done:], found[done:])
		stage, room := f.stages.Newest()
		w.Append(stage, room, hashes[done:done+n], found[done:])
		done += n
		if done == len(hashes) {
			return done, nil
		}
		plan, err := f.stages.Grow()
		if err != nil {
			return done, err
		}
		w.AppendStage(stage+1, plan)
		f.noteSize(f.stages.Bytes())
	}
}
