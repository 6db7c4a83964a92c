package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"

	"github.com/blocked/blocked"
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

// scan calls use for each record that the file has now. Its memory is that of one record.
func (r *Reader) scan(filter *container.Header, use func(h head, body []byte) error) error {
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
		if err := use(headOf(buf), buf[recordHead:len(buf)-sumSize]); err != nil {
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
