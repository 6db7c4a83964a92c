// Package durable is a concurrent filter that survives a crash: a seen-set for a crawler, or for any program that must not repeat its work.
//
// It is kept in an ordinary saved filter, and in a journal of new hashes beside it. Every add that returned before
// [Filter.Sync] survives a power cut. Without Sync, a killed process loses at most the adds of its last second.
// The journal is folded into the saved filter when it has grown, and by [Filter.Close], which leaves only that one file.
//
// While there is a journal, the loaders of other packages do not see its keys, but for anyfilter.Open.
package durable

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/compose"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/journal"
	"github.com/blocked/blocked/internal/keyhash"
)

// ErrLocked reports that another [Filter], in this process or another, has the file open.
var ErrLocked = errs.ErrLocked

// Filter is a filter in memory that is kept on disk. Any number of goroutines may call any of its methods at once.
//
// Probes take no lock. Of all callers who TryTestAndAdd one key, at most one is told that it is new.
// After a write or a sync has failed, every add and Sync returns that error; what was synced before it is safe.
// To go on, close the filter and open it again.
type Filter struct {
	core
}

type core struct {
	base   container.Base
	memory memory
	// Adds go to one of these.
	fixed  *blocked.Concurrent
	stages compose.Stages

	files   journal.Files
	header  container.Header // as the journals identify the filter
	unlock  func()
	failure journal.Failure // closing counts as one

	// An add holds gate from its first bit until its hashes are in the journal: shared if the filter is fixed.
	// Meanwhile another add may find those bits and return, so whoever needs all earlier adds in the journal takes the gate first.
	gate    sync.RWMutex
	journal atomic.Pointer[journal.Writer]

	background
	closing sync.Once
}

// memory is a *blocked.Concurrent or a *scalable.Concurrent.
type memory interface {
	io.WriterTo
	blocked.HashProber
	ContainsHash(hash uint64) bool
	ContainsBatch(keys [][]byte, found []bool) int
	ContainsStringBatch(keys []string, found []bool) int
	ContainsUint64Batch(keys []uint64, found []bool) int
	Stats() blocked.Stats
}

func (f *core) contains(hash uint64) bool { return f.memory.ContainsHash(hash) }

func (f *core) containsKeys(keys *keyhash.Keys, found []bool) int {
	f.base.Live()
	switch {
	case keys.Bytes != nil:
		return f.memory.ContainsBatch(keys.Bytes, found)
	case keys.Strings != nil:
		return f.memory.ContainsStringBatch(keys.Strings, found)
	case keys.Uint64s != nil:
		return f.memory.ContainsUint64Batch(keys.Uint64s, found)
	}
	return f.memory.ContainsHashBatch(keys.Hashes, found)
}

// Stats reads the whole filter, and reports its state. Watch OverCapacity if the filter is fixed.
func (f *Filter) Stats() blocked.Stats {
	f.base.Live()
	return f.memory.Stats()
}

// Metadata returns a copy of the string pairs that the filter was made with.
func (f *Filter) Metadata() map[string]string {
	f.base.Live()
	return f.base.Metadata.Copy()
}

// WriteTo writes an ordinary saved filter to w, as for a backup. It holds every key whose add returned before the call, and needs no journal.
func (f *Filter) WriteTo(w io.Writer) (int64, error) {
	f.base.Live()
	return f.memory.WriteTo(w)
}

// Sync returns once every add that returned before it is on the disk. It writes only the new keys, and calls that overlap share the work.
func (f *Filter) Sync() error {
	f.base.Live()
	f.gate.Lock()
	w, err := f.journal.Load(), f.failure.Err()
	f.gate.Unlock()
	if err != nil {
		return err
	}
	return f.failure.Note(w.Sync())
}

// Close folds the journal into the saved filter, removes it, and gives up the lock. That writes the whole filter, if it has new keys.
// It reports any earlier failure too. Afterwards probes still work, adds and Sync return [fs.ErrClosed], and Close does nothing.
func (f *Filter) Close() (err error) {
	f.base.Live()
	f.closing.Do(func() {
		defer f.unlock()
		closed := fmt.Errorf("%s: %w", f.files.Filter, fs.ErrClosed)
		f.gate.Lock()
		earlier := f.failure.Err()
		_ = f.failure.Note(closed)
		f.gate.Unlock()
		f.stop()
		err = cmp.Or(earlier, f.foldAll())
	})
	return err
}
