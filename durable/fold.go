package durable

// A fold has three steps, and a crash after any of them loses nothing:
//
//  1. The journal is synced and renamed as the old one, and an empty one takes its place.
//  2. The filter is saved, while adds go on. It has every key of the old journal, and some of the new one.
//  3. The old journal is removed.
//
// Replaying a key that the saved filter has already does no harm.

import (
	"cmp"
	"context"
	"errors"

	"github.com/blocked/blocked/internal/osfile"
)

func (f *core) fold() error {
	defer f.announceRotation() // adds that wait must look again, and ask for the next fold
	if f.failure.Err() != nil || !f.hasOld && f.journal.Load().Len() < f.foldFrom.Load() {
		return nil
	}
	if !f.hasOld {
		if err := f.rotate(); err != nil || !f.hasOld {
			return err
		}
		f.announceRotation()
	}
	if err := f.save(f.open); errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}
	f.hasOld = false
	return f.files.Drop(f.files.Old())
}

func (f *core) rotate() error {
	old := f.journal.Load()
	if err := old.Sync(); err != nil { // most of it, before adds have to wait
		return err
	}
	f.gate.Lock()
	defer f.gate.Unlock()
	if f.failure.Err() != nil {
		return nil
	}
	// The failure is noted under the gate, so that no add goes to a journal that is closed.
	if err := old.Sync(); err != nil {
		return f.failure.Note(err)
	}
	if err := cmp.Or(old.Close(), f.files.Rename(f.files.Current(), f.files.Old())); err != nil {
		return f.failure.Note(err)
	}
	f.hasOld = true
	w, err := f.files.Start(&f.header)
	if err == nil {
		f.journal.Store(w)
	}
	return f.failure.Note(err)
}

// foldAll is the last fold. Nothing else runs. It saves the filter even after a failure, which may have passed.
func (f *core) foldAll() error {
	w := f.journal.Load()
	err := w.Flush() // in case the save is killed
	var saveErr error
	if f.hasOld || !w.Empty() || !f.files.Exists() {
		saveErr = f.save(context.Background())
	}
	if saveErr != nil {
		return cmp.Or(err, saveErr, w.Sync(), w.Close()) // the journal stays
	}
	w.Supersede()
	return cmp.Or(err, f.files.Drop(f.files.Old()), f.files.Drop(f.files.Current()), f.files.SyncNames(f.files.Filter))
}

// save writes the filter, and gives up once ctx has ended.
func (f *core) save(ctx context.Context) error {
	return f.files.Replace(f.files.Filter, osfile.Until(ctx, f.memory))
}
