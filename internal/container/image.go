package container

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/internal/osfile"
	"github.com/blocked/blocked/internal/paging"
)

// Image is a whole container that lies in memory or in a mapping.
type Image struct {
	sealed
	path  string
	owner *mem.Owner // of the mapping or the copy; nil for a view
	pager *paging.Pager
}

// Pager returns what advises on the mapping, or nil.
func (m *Image) Pager() *paging.Pager { return m.pager }

// Attach is a kind's part in opening. It checks the header, and keeps the payload, which is read-only.
type Attach func(h *Header, payload []byte) error

// guarded is for the kinds that read a table from a file which someone may be cutting short.
func (attach Attach) guarded(h *Header, m *Image, payloadAt uint64) (err error) {
	defer osfile.CatchFault(debug.SetPanicOnFault(true), &err, m.intact)
	end := len(m.data) - trailerSize
	return attach(h, m.data[payloadAt:end:end])
}

// View opens the container that fills data, in place unless the options ask for a copy.
func View(data []byte, kind Kind, v *option.Values, attach Attach) (Image, error) {
	return open(bytes.NewReader(data), int64(len(data)), kind, v, attach, func(uint64) (image Image, err error) {
		image.data = data
		if v.Has(option.Preload) {
			err = osfile.Preload(data)
		}
		return image, err
	})
}

// OpenRegular opens a file, unless it is a pipe or the like.
func OpenRegular(path string) (file *os.File, err error) {
	// Opening a pipe would wait for a writer, so look first.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, WithPath(path, fmt.Errorf("%w: only a regular file can be opened in place", errs.ErrNotFilter))
	}
	err = osfile.OpenPatiently(func() (err error) {
		file, err = os.Open(path)
		return err
	})
	return file, err
}

// From makes Open take a container that the caller has peeked at, and refuse it if its header has changed since.
func From(source option.Source) option.Option {
	return option.New(option.Opened, func(v *option.Values) { v.Source = source })
}

// Open maps the container at path. It reads the file where the options ask for a copy, or nothing can map it.
func Open(path string, kind Kind, v *option.Values, attach Attach) (_ Image, err error) {
	f, offset := v.Source.File, v.Source.Offset
	if f == nil {
		f, err = OpenRegular(path)
		if err != nil {
			return Image{}, err
		}
		defer f.Close()
	}
	info, err := f.Stat()
	if err != nil {
		return Image{}, err
	}
	size := max(0, info.Size()-offset)
	mapped := false
	image, err := open(io.NewSectionReader(f, offset, size), size, kind, v, attach, func(payloadAt uint64) (Image, error) {
		mapping, unmap, err := osfile.Map(f, info.Size())
		if err != nil {
			return Image{}, err
		}
		if v.OnMap == nil {
			unmap = noteUnguarded(path, info, unmap)
		}
		pager := paging.New(mapping, uint64(offset)+payloadAt)
		image := Image{sealed: sealed{data: mapping[offset:]}, owner: mem.NewOwner(), pager: pager}
		image.owner.Defer(func() error {
			pager.Close()
			return unmap()
		})
		mapped = true
		if v.Has(option.Preload) {
			err = pager.Preload(mapping)
		}
		return image, err
	})
	if err == nil && mapped && v.OnMap != nil {
		v.OnMap(image.data, image.headerSum, image.checksum)
	}
	image.path = path
	return image, WithPath(path, err)
}

func open(src io.ReaderAt, size int64, kind Kind, v *option.Values, attach Attach, inPlace func(payloadAt uint64) (Image, error)) (Image, error) {
	// The checksum comes first: whatever is read after it belongs to the same file, or fails to match it.
	checksum, early := wordAt(src, size-trailerSize)
	// The header is read, not mapped, so that a bad file costs no mapping and no copy.
	r := Reader{src: io.NewSectionReader(src, 0, size)}
	if err := r.expect(kind, size, true); err != nil {
		return Image{}, err
	}
	if early != nil {
		return Image{}, early
	}
	if head := v.Source.Head; head != nil && xxh3.Hash(head) != r.sum.Sum64() {
		return Image{}, errChanged
	}
	opened := seal{r.headerSum, checksum}

	image, err := Image{}, errors.ErrUnsupported
	if !v.Has(option.PrivateCopy) {
		image, err = inPlace(r.consumed)
		image.seal = opened
	}
	copied := errors.Is(err, errors.ErrUnsupported)
	if copied {
		image, err = copyImage(src, size, &r)
	}
	if err == nil {
		err = attach.guarded(&r.Header, &image, r.consumed)
	}
	if err == nil && !copied {
		err = opened.recheck(src, size)
	}
	if err != nil {
		return Image{}, errors.Join(err, image.Close())
	}
	return image, nil
}

// copyImage reads and verifies the container whose header r has read.
func copyImage(src io.ReaderAt, size int64, r *Reader) (Image, error) {
	image := Image{owner: mem.NewOwner()}
	data, err := image.owner.ReadKnown(io.NewSectionReader(src, 0, size), uint64(size))
	if errors.Is(err, io.ErrUnexpectedEOF) || err == nil && xxh3.Hash(data[:r.consumed]) != r.sum.Sum64() {
		err = Corrupt("the file changed while it was read")
	}
	if err != nil {
		return image, err
	}
	image.sealed = sealed{data, seal{r.headerSum, le.Uint64(data[size-trailerSize:])}}
	return image, image.Verify()
}

// Verify reads the whole container and checks its checksum, and that it is still the one that was opened.
func (m *Image) Verify() error { return m.VerifyWith(func() error { return nil }) }

// VerifyWith is Verify, and then a kind's own check of the payload.
func (m *Image) VerifyWith(check func() error) error {
	if m.path == "" {
		return m.verify(check)
	}
	return WithPath(m.path, m.verify(check))
}

func (m *Image) verify(check func() error) (err error) {
	defer osfile.CatchFault(debug.SetPanicOnFault(true), &err, m.intact)
	defer runtime.KeepAlive(m.owner)
	end, done := len(m.data)-trailerSize, 0
	var sum xxh3.Hasher
	hashAllBut := func(left int) {
		for piece := range slices.Chunk(m.data[done:max(done, min(end, len(m.data)-left))], mem.Piece) {
			_, _ = sum.Write(piece) // a hash never fails
			done += len(piece)
		}
	}
	if m.pager != nil {
		if err := m.pager.Stream(hashAllBut); err != nil {
			return err
		}
	}
	hashAllBut(0)
	if err := matchSum(sum.Sum64(), m.data[end:]); err != nil {
		return err
	}
	// Another valid file has a valid checksum too, but the filter keeps the old one's header.
	if sum.Sum64() != m.checksum || !m.holds() {
		return Corrupt("the file was written over after it was opened")
	}
	defer m.Sweep()()
	return check()
}

// WriteTo copies the container to w as it is, once it has verified. Writing it anew
// would give a damaged payload a valid checksum.
func (m *Image) WriteTo(w io.Writer) (int64, error) {
	if err := m.Verify(); err != nil {
		return 0, err
	}
	defer m.Sweep()()
	// The file may yet change. So w gets copies, and the checksum only if they add up to it.
	out := summingWriter{w: w}
	end := len(m.data) - trailerSize
	buf := make([]byte, min(end, ioChunk))
	for at := 0; at < end; at += len(buf) {
		buf = buf[:min(len(buf), end-at)]
		if err := m.copyTo(buf, at); err != nil {
			return out.written, err
		}
		if _, err := out.Write(buf); err != nil {
			return out.written, err
		}
	}
	if out.sum.Sum64() != m.checksum {
		return out.written, Corrupt("the file changed while it was copied")
	}
	_, err := out.Write(le.AppendUint64(nil, m.checksum))
	return out.written, err
}

// Sweep comes before work that reads the whole image, which may be nil. Use it in this form:
//
//	defer image.Sweep()()
func (m *Image) Sweep() (end func()) {
	if m == nil {
		return func() {}
	}
	m.pager.BeginSweep()
	return func() {
		m.pager.EndSweep()
		runtime.KeepAlive(m.owner)
	}
}

// Close releases the mapping or the copy. Further calls do nothing.
func (m *Image) Close() error {
	owner := m.owner
	*m = Image{}
	return owner.Close()
}
