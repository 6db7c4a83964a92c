package durable

import (
	"context"
	"fmt"
	"io"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/compose"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/journal"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/internal/osfile"
	"github.com/blocked/blocked/scalable"
)

// Open opens the fixed filter at path, or makes it as [blocked.New] does if there is none. It takes that function's options.
// Past its capacity it still takes keys, but its rate rises.
//
// It loads the filter into memory, with the keys of any journal that a crash has left. A filter that exists keeps its size, hashing and metadata.
// If that falls short of the capacity or the rate, or contradicts an option for hashing, the error matches [blocked.ErrIncompatible].
//
// One Filter at a time can have a file open; for another the error matches [ErrLocked]. The lock ends with Close, or with the process.
func Open(path string, capacity uint64, rate float64, opts ...blocked.Option) (*Filter, error) {
	return request{fixedKind, capacity, rate, opts, usualPace}.lockAndOpen(path)
}

// OpenScalable is [Open] for a filter that grows, as [scalable.New] makes it, and takes that function's options.
// The capacity is only that of the first stage of a new filter. Adds of new keys take turns.
func OpenScalable(path string, capacity uint64, rate float64, opts ...blocked.Option) (*Filter, error) {
	return request{scalableKind, capacity, rate, opts, usualPace}.lockAndOpen(path)
}

// kind is how to get a *blocked.Filter or a *scalable.Filter.
type kind struct {
	create  func(uint64, float64, ...blocked.Option) (io.WriterTo, error)
	read    func(io.Reader, ...blocked.Option) (io.WriterTo, error)
	options option.Names
}

func kindOf[F io.WriterTo](
	create func(uint64, float64, ...blocked.Option) (F, error), read func(io.Reader, ...blocked.Option) (F, error), options option.Names,
) kind {
	return kind{
		func(n uint64, rate float64, opts ...blocked.Option) (io.WriterTo, error) {
			return create(n, rate, opts...)
		},
		func(r io.Reader, opts ...blocked.Option) (io.WriterTo, error) { return read(r, opts...) },
		option.Creating | options,
	}
}

var (
	fixedKind    = kindOf(blocked.New, blocked.Read, option.BlocksPerKey|option.AutoBlocksPerKey)
	scalableKind = kindOf(scalable.New, scalable.Read, option.MaxBytes)
)

// request is what to open.
type request struct {
	kind
	capacity uint64
	rate     float64
	opts     []blocked.Option
	pace     pace
}

func (r request) lockAndOpen(path string) (*Filter, error) {
	v, err := option.Parse(r.opts, r.options|option.Locked|option.Keyless)
	if err != nil {
		return nil, err
	}
	if err := container.CheckRate(r.rate); err != nil {
		return nil, err
	}
	target, err := osfile.Target(path)
	if err != nil {
		return nil, err
	}
	files, unlock := journal.Files{Disk: journal.OS{}, Filter: target}, func() {}
	if !files.NamesFit() {
		return nil, fmt.Errorf("%w: the name of %s is too long: with \".journal-old\" it may have %d bytes", blocked.ErrInvalid, path, osfile.MaxName)
	}
	if !v.Has(option.Locked) {
		unlock, err = osfile.TryLock(target)
		if err != nil {
			return nil, err
		}
	}
	f, err := r.open(files, &v)
	if err != nil {
		unlock()
		return nil, err
	}
	f.unlock = unlock
	return f, nil
}

// open changes no file that exists until all of them have been read and found good.
func (r request) open(files journal.Files, v *option.Values) (*Filter, error) {
	journals, err := files.Find()
	if err != nil {
		return nil, err
	}
	defer journals.Close()
	f := &Filter{core{files: files, unlock: func() {}, background: background{pace: r.pace}}}
	var plain io.WriterTo
	if !files.Exists() {
		plain, err = r.makeNew(files, journals)
		if err != nil {
			return nil, err
		}
	}
	plain, err = r.load(f, plain)
	if err != nil {
		return nil, container.WithPath(files.Filter, err)
	}
	if err := journals.Replay(&f.header, plain); err != nil {
		return nil, err
	}
	if err := f.adopt(plain, v); err != nil {
		return nil, container.WithPath(files.Filter, err)
	}
	// A killed writer may not have synced its last rename, and what follows builds on it.
	if err := files.SyncNames(files.Filter); err != nil {
		return nil, err
	}
	var w *journal.Writer
	if journals.Current != nil {
		w, err = files.Resume(journals.Current)
	} else {
		w, err = files.Start(&f.header)
	}
	if err != nil {
		return nil, err
	}
	f.journal.Store(w)
	f.hasOld = journals.Old != nil
	f.start()
	return f, nil
}

// load reads the saved filter, unless it has just been made as plain. It sets f's header.
func (r request) load(f *Filter, plain io.WriterTo) (io.WriterTo, error) {
	file, err := f.files.Open(f.files.Filter)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	f.header, err = container.Peek(io.NewSectionReader(file, 0, 1<<62))
	if h := &f.header; err == nil && plain == nil && (h.Rate > r.rate || h.Kind == container.Blocked && h.Capacity < r.capacity) {
		err = fmt.Errorf("%w: it was made for %d keys at a rate of %g, and %d at %g are asked for", blocked.ErrIncompatible, h.Capacity, h.Rate, r.capacity, r.rate)
	}
	if err != nil || plain != nil {
		return plain, err
	}
	plain, err = r.read(file, option.Only(r.opts, option.Hashing|option.Keyless|option.MaxBytes)...)
	if err != nil {
		return nil, err
	}
	return plain, container.ExpectEnd(file)
}

func (r request) makeNew(files journal.Files, journals journal.Found) (io.WriterTo, error) {
	if name := journals.Name(); name != "" {
		return nil, fmt.Errorf("%w: the filter is gone, but its journal %s is there; put the filter back, or remove the journal to start afresh", blocked.ErrIncompatible, name)
	}
	plain, err := r.create(r.capacity, r.rate, option.Only(r.opts, r.options)...)
	if err != nil {
		return nil, err
	}
	return plain, files.Replace(files.Filter, osfile.Until(context.Background(), plain))
}

// adopt makes the loaded filter the one that goroutines share.
func (f *core) adopt(plain io.WriterTo, v *option.Values) error {
	switch plain := plain.(type) {
	case *blocked.Filter:
		f.fixed = plain.ToConcurrent()
		f.memory = f.fixed
		f.noteSize(f.fixed.Plan().Bytes())
	case *scalable.Filter:
		f.memory = plain.ToConcurrent()
		f.stages = compose.StagesOf(f.memory)
		bytes := f.stages.Bytes()
		f.noteSize(bytes)
		if v.MaxBytes > 0 && bytes > v.MaxBytes {
			return fmt.Errorf("%w: with its journal it takes %s, and the cap is %s", blocked.ErrTooLarge, mem.Size(bytes), mem.Size(v.MaxBytes))
		}
	}
	hasher, err := keyhash.Load(f.header.Hashing, v)
	f.base = container.Base{Hasher: hasher, Capacity: f.header.Capacity, Rate: f.header.Rate, Metadata: f.header.Metadata}
	return err
}
