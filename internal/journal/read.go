package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/compose"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/mem"
)

// Found is the journals that lay beside a filter at one moment. Either may be nil.
type Found struct {
	Old, Current *Reader
}

// Reader is an open journal.
type Reader struct {
	path string
	file File
	// Replay sets these.
	state
	end int64 // of the last good record
}

// Find opens the journals. Open the filter afterwards: a key moves from the current journal to the old one, and
// from there to the filter, so in this order none is missed while a writer is at work.
func (f Files) Find() (found Found, err error) {
	found.Current, err = f.openJournal(f.Current())
	if err == nil {
		found.Old, err = f.openJournal(f.Old())
	}
	if err != nil {
		found.Close()
		return Found{}, err
	}
	return found, nil
}

func (f Files) openJournal(path string) (*Reader, error) {
	file, err := f.Open(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENAMETOOLONG) {
		return nil, nil //nolint:nilnil // most filters have none
	} else if err != nil {
		return nil, err
	}
	return &Reader{path: path, file: file}, nil
}

func (f Found) each() (oldestFirst []*Reader) {
	for _, r := range []*Reader{f.Old, f.Current} {
		if r != nil {
			oldestFirst = append(oldestFirst, r)
		}
	}
	return oldestFirst
}

// Name returns the path of one of the journals, or "" if there is none.
func (f Found) Name() string {
	if all := f.each(); len(all) > 0 {
		return all[len(all)-1].path
	}
	return ""
}

// Close releases the journals.
func (f Found) Close() {
	for _, r := range f.each() {
		_ = r.file.Close() // it was only read
	}
}

// Replay adds the journals' keys to a filter that was read from a file with that header.
// It is a *blocked.Filter or a *scalable.Filter, since no other has a journal.
func (f Found) Replay(header *container.Header, filter io.WriterTo) error {
	for _, r := range f.each() {
		if err := r.replay(header, func(h head, words []uint64) error { return apply(filter, h, words) }); err != nil {
			return container.WithPath(r.path, err)
		}
	}
	return nil
}

func apply(filter io.WriterTo, h head, words []uint64) error {
	fixed, isFixed := filter.(*blocked.Filter)
	switch stages := compose.StagesOf(filter); {
	case isFixed && h == head{words: h.words, kind: hashesRecord}:
		fixed.AddHashBatch(words)
		return nil
	case stages != nil && h.kind == hashesRecord:
		return stages.Restore(int(h.stage), h.room, words)
	case stages != nil && h.kind == stageRecord && h.words == planWords:
		return stages.RestoreStage(int(h.stage), decodePlan(words))
	}
	return container.Corrupt("the journal has a record of type %d, with %d words, that does not suit this filter", h.kind, h.words)
}

// replay calls use for each record that the file has now. Its memory is that of one record.
func (r *Reader) replay(filter *container.Header, use func(head, []uint64) error) error {
	buf := make([]byte, headerSize)
	n, err := r.file.ReadAt(buf, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	r.state, err = decodeHeader(buf[:n], filter)
	if err != nil {
		return err
	}
	// The length is taken after the mark, since a writer may be raising both.
	length, err := r.file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	} else if length < r.synced {
		return fmt.Errorf("%w: the journal has %d bytes, and %d were synced", blocked.ErrTruncated, length, r.synced)
	}
	var words []uint64
	for r.end = headerSize; r.end < length; r.end += int64(len(buf)) {
		buf, err = r.readRecord(buf)
		switch {
		case errors.Is(err, errBadRecord) && r.end >= r.synced:
			return nil
		case errors.Is(err, errBadRecord):
			return container.Corrupt("the journal's record at byte %d is damaged, and %d bytes were synced", r.end, r.synced)
		case err != nil:
			return err
		}
		h := headOf(buf)
		words = mem.Resized(words, int(h.words))
		for i := range words {
			words[i] = le.Uint64(buf[recordHead+8*i:])
		}
		if err := use(h, words); err != nil {
			return err
		}
	}
	return nil
}

var errBadRecord = errors.New("a record is cut short, or fails its checksum")

// readRecord returns the record at r.end, in buf's memory if that is enough.
func (r *Reader) readRecord(buf []byte) ([]byte, error) {
	_, err := r.file.ReadAt(buf[:recordHead], r.end)
	h := headOf(buf)
	if err == nil && h.words <= maxWords {
		buf = mem.Resized(buf, h.size())
		_, err = r.file.ReadAt(buf, r.end)
		// A writer that has dropped a torn tail may have written another head here since.
		if body := buf[:len(buf)-sumSize]; err == nil && headOf(buf) == h && r.salt.sum(body, r.end) == le.Uint64(buf[len(body):]) {
			return buf, nil
		}
	}
	if err == nil || errors.Is(err, io.EOF) {
		err = errBadRecord
	}
	return buf, err
}
