package journal

import (
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keyhash"
)

// Writer appends to a journal. Goroutines may share it.
//
// Hashes wait in memory until Flush writes them, which a kill cannot undo, and Sync puts them on the disk, which a power cut cannot.
// Each step has a lock of its own, so that a slow one holds up no step before it. After one failure, every later Flush and Sync fails.
type Writer struct {
	files   Files
	file    File
	failure Failure
	length  atomic.Int64 // with what is pending

	appending sync.Mutex
	pending   []byte // whole records, but for their checksums
	last      int    // where the last of them starts

	writing sync.Mutex
	spare   []byte
	written atomic.Int64

	syncing sync.Mutex
	state
}

// Failure keeps the first error that it is given.
type Failure struct{ first atomic.Pointer[error] }

// Note keeps err if it is the first, and returns it.
func (f *Failure) Note(err error) error {
	if err != nil {
		kept := err // only this copy goes to the heap
		f.first.CompareAndSwap(nil, &kept)
	}
	return err
}

// Err returns the first error, or nil.
func (f *Failure) Err() error {
	if first := f.first.Load(); first != nil {
		return *first
	}
	return nil
}

// Start makes an empty current journal for the filter with that header.
func (f Files) Start(filter *container.Header) (*Writer, error) {
	s := salt(rand.Uint64())
	err := f.Replace(f.Current(), func(w io.Writer) error {
		_, err := w.Write(encodeHeader(filter, s))
		return err
	})
	if err != nil {
		return nil, err
	}
	return f.openWriter(state{salt: s, synced: headerSize}, headerSize)
}

// Resume carries on with the current journal, which has been replayed.
func (f Files) Resume(r *Reader) (*Writer, error) {
	w, err := f.openWriter(r.state, r.end)
	if err != nil {
		return nil, err
	}
	// The torn tail must be gone for good before anything takes its place, or a record behind it could come back.
	err = w.file.Truncate(r.end)
	if err == nil {
		err = w.syncUpTo(r.end)
	}
	if err != nil {
		_ = w.Close() // the first error says more
		return nil, err
	}
	return w, nil
}

func (f Files) openWriter(s state, end int64) (*Writer, error) {
	file, err := f.Update(f.Current())
	if err != nil {
		return nil, err
	}
	w := &Writer{files: f, file: file, state: s}
	w.length.Store(end)
	w.written.Store(end)
	return w, nil
}

// Len returns the journal's length once all is written.
func (w *Writer) Len() int64 { return w.length.Load() }

// Empty reports whether the journal has no record.
func (w *Writer) Empty() bool { return w.Len() == headerSize }

// Unwritten returns how many bytes wait in memory.
func (w *Writer) Unwritten() int64 { return w.Len() - w.written.Load() }

// MaxRun is the most hashes that Append takes at a time.
const MaxRun = 4096

// Append keeps the hashes that were not found. For a scalable filter, they went into that stage, which now has so much room.
func (w *Writer) Append(stage int, room uint64, hashes []uint64, found []bool) {
	first := slices.Index(found[:len(hashes)], false)
	if first < 0 {
		return
	}
	w.appending.Lock()
	defer w.appending.Unlock()
	h, before := head{kind: hashesRecord, stage: uint16(stage), room: room}, len(w.pending)
	if last := w.lastHead(); last.kind == h.kind && last.stage == h.stage && last.words+MaxRun <= maxWords {
		h.words = last.words
	} else {
		w.last = before
	}
	at := w.last + recordHead + 8*int(h.words)
	w.pending = slices.Grow(w.pending, recordHead+8*len(hashes)+sumSize)
	body, n := w.pending[at:cap(w.pending)], 0
	for i, hash := range hashes[first:] {
		le.PutUint64(body[8*n:], hash)
		n += keyhash.OneIf(!found[first+i])
	}
	h.words += uint32(n)
	w.endRecord(h, before)
}

// AppendStage records that a scalable filter has grown by that stage.
func (w *Writer) AppendStage(stage int, plan blocked.Plan) {
	w.appending.Lock()
	defer w.appending.Unlock()
	h := head{words: planWords, kind: stageRecord, stage: uint16(stage)}
	w.last = len(w.pending)
	w.pending = slices.Grow(w.pending, h.size())[:w.last+recordHead]
	for _, word := range encodePlan(plan) {
		w.pending = le.AppendUint64(w.pending, word)
	}
	w.endRecord(h, w.last)
}

func (w *Writer) lastHead() head {
	if len(w.pending) == 0 {
		return head{}
	}
	return headOf(w.pending[w.last:])
}

// endRecord gives the last record its head, and room for its checksum. So many bytes were pending before.
func (w *Writer) endRecord(h head, before int) {
	w.pending = w.pending[:w.last+h.size()]
	h.put(w.pending[w.last:])
	w.length.Add(int64(len(w.pending) - before))
}

// Flush hands the pending records to the system.
func (w *Writer) Flush() error {
	w.writing.Lock()
	defer w.writing.Unlock()
	w.appending.Lock()
	records := w.pending
	w.pending, w.spare = w.spare[:0], records
	w.appending.Unlock()
	if err := w.failure.Err(); err != nil || len(records) == 0 {
		return err
	}
	start := w.written.Load()
	for at := 0; at < len(records); {
		end := at + headOf(records[at:]).size() - sumSize
		le.PutUint64(records[end:], w.salt.sum(records[at:end], start+int64(at)))
		at = end + sumSize
	}
	if _, err := w.file.WriteAt(records, start); err != nil {
		return w.failure.Note(err)
	}
	w.written.Add(int64(len(records)))
	return nil
}

// Sync returns once all that was appended before it is on the disk. Those who wait for one sync share the next.
func (w *Writer) Sync() error {
	wanted := w.Len()
	w.syncing.Lock()
	defer w.syncing.Unlock()
	if w.synced >= wanted {
		return w.failure.Err()
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return w.syncUpTo(w.written.Load())
}

// syncUpTo writes the mark only afterwards, so the mark is true whenever it reaches the disk.
func (w *Writer) syncUpTo(written int64) error {
	err := w.file.Sync()
	if path := w.files.Current(); err == nil && !w.files.Names(path, w.file) {
		err = &fs.PathError{Op: "sync", Path: path, Err: errors.New("another program has removed or replaced the journal")}
	}
	if err == nil {
		_, err = w.file.WriteAt(w.salt.appendMark(nil, written), atMarks+(1-w.mark)*markSize)
	}
	if err == nil {
		w.synced, w.mark = written, 1-w.mark
	}
	return w.failure.Note(err)
}

// Close releases the file, and writes nothing. After a Sync with no Append since, Flush and Sync still work.
func (w *Writer) Close() error { return w.file.Close() }

// Supersede closes a journal whose keys are all on the disk in another file. A Sync that is still to come has nothing to do.
func (w *Writer) Supersede() {
	w.syncing.Lock()
	defer w.syncing.Unlock()
	w.synced = w.Len()
	_ = w.Close() // its content no longer matters
}
