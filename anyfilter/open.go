package anyfilter

import (
	"io"
	"slices"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/counting"
	"github.com/blocked/blocked/cuckoo"
	"github.com/blocked/blocked/fuse"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/journal"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/quotient"
	"github.com/blocked/blocked/ribbon"
	"github.com/blocked/blocked/scalable"
	"github.com/blocked/blocked/window"
)

// loaders are the ways into one kind.
type loaders struct {
	read func(io.Reader, ...blocked.Option) (inner, error)
	open func(string, ...blocked.Option) (inner, error) // nil if it cannot be mapped
}

var kinds = map[container.Kind]loaders{
	container.Blocked:  {loader(blocked.Read), loader(blocked.Open)},
	container.Scalable: {loader(scalable.Read), nil},
	container.Window:   {loader(window.Read), nil},
	container.Counting: {loader(counting.Read), loader(counting.Open)},
	container.Fuse:     {loader(fuse.Read), loader(fuse.Open)},
	container.Cuckoo:   {loader(cuckoo.Read), loader(cuckoo.Open)},
	container.Quotient: {loader(quotient.Read), loader(quotient.Open)},
	container.Ribbon:   {loader(ribbon.Read), loader(ribbon.Open)},
}

func loader[From any, F inner](load func(From, ...blocked.Option) (F, error)) func(From, ...blocked.Option) (inner, error) {
	return func(from From, opts ...blocked.Option) (inner, error) { return load(from, opts...) }
}

func loadersOf(h *container.Header) loaders {
	if _, growing := h.TotalRate(); growing {
		return loaders{read: loader(window.ReadGrowing)}
	}
	return kinds[h.Kind]
}

// WithoutSecret lets a filter that was made with a secret be opened without it, to be inspected and verified.
// Ready hashes can be probed too. Then the Match methods return [blocked.ErrSecret], and the other methods that take keys panic.
func WithoutSecret() blocked.Option { return option.New(option.Keyless, nil) }

// Open opens the filter at path, whatever its kind. It suits reload.Open.
//
// A scalable or window filter is read and verified. The others are mapped as [blocked.Open] maps, with its options and its cautions:
// the payload is not checked until [Filter.Verify], and the file may be replaced only by renaming another over it.
//
// If package durable has a journal beside the file, the filter is read too, with the keys that the journal has at this moment.
// That is safe while the journal is being written.
func Open(path string, opts ...blocked.Option) (*Filter, error) {
	journals, journalErr := journal.At(path).Find() // before the filter, so that no key is missed
	file, err := container.OpenRegular(path)
	defer func() { journals.Close() }()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// The file is opened once, and its header read once, so that all is of one file even if another takes its place.
	s, err := readStart(file)
	if err != nil {
		return nil, container.WithPath(path, err)
	}
	if kind := s.header.Kind; kind != container.Blocked && kind != container.Scalable { // no other has a journal
		journals.Close()
		journals = journal.Found{}
	} else if journalErr != nil {
		return nil, journalErr
	}
	f, err := s.load(opts, func(kind loaders, opts []blocked.Option) (inner, error) {
		if journals.Name() == "" && kind.open != nil {
			return kind.open(path, append(opts, container.From(option.Source{File: file, Offset: s.offset, Head: s.head}))...)
		}
		f, err := kind.read(container.Prepend(s.head, file), opts...)
		if err != nil {
			return nil, err
		}
		if err := container.ExpectEnd(file); err != nil {
			return nil, err
		}
		return f, journals.Replay(&s.header, f)
	})
	return f, container.WithPath(path, err)
}

// Read loads one filter of any kind from r into memory, and verifies it. It reads not a byte past
// the filter's end. If r is at its end already, the error also matches [io.EOF]. It sees no journal.
func Read(r io.Reader, opts ...blocked.Option) (*Filter, error) {
	s, err := readStart(r)
	if err != nil {
		return nil, err
	}
	return s.load(opts, func(kind loaders, opts []blocked.Option) (inner, error) {
		return kind.read(container.Prepend(s.head, r), opts...)
	})
}

func (s *start) load(opts []blocked.Option, load func(loaders, []blocked.Option) (inner, error)) (*Filter, error) {
	v, err := option.Parse(opts, ^option.Names(0)) // the kind's loader refuses those that do not apply
	if err != nil {
		return nil, err
	}
	f := &Filter{info: s.info(), format: s.format, keyless: s.header.Hashing.Keyed && !v.Has(option.Secret)}
	f.hasher, err = keyhash.Load(s.header.Hashing, &v)
	if err != nil {
		return nil, err
	}
	f.owner = mem.NewOwner()
	f.inner, err = load(loadersOf(&s.header), append(slices.Clip(opts), option.New(option.Owned, func(v *option.Values) { v.Owner = f.owner })))
	if err != nil {
		_ = f.owner.Close() // releasing memory cannot fail
		return nil, err
	}
	return f, nil
}
