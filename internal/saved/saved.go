// Package saved opens filter files for the command, which must end with an error, and not crash, if one is cut short under it.
package saved

import (
	"cmp"
	"fmt"
	"io"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/anyfilter"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keytext"
	"github.com/blocked/blocked/internal/unpack"
)

// File is what the command knows of any open filter.
type File struct {
	Path   string
	Format keytext.Format
	guard  container.Guard
}

// Use calls read, which reads the filter. A file that is damaged meanwhile gives an error.
func (f *File) Use(read func() error) (err error) {
	if damage := f.guard.Run(func() { err = read() }); damage != nil {
		return fmt.Errorf("%s: %w", f.Path, damage)
	}
	return err
}

// SameFormat returns an error unless the same text gives the same key in both.
func (f *File) SameFormat(other *File) error {
	if f.Format.Same(other.Format) {
		return nil
	}
	return fmt.Errorf("the key formats differ: %s has %s, and %s has %s", f.Path, f.Format, other.Path, other.Format)
}

// Peek reads the header of the filter at path.
func Peek(path string) (anyfilter.Info, error) {
	s, err := OpenStream(path)
	if err != nil {
		return anyfilter.Info{}, err
	}
	s.Close()
	return s.Info, nil
}

// CompressionOf returns the compression of the filter at path, and none if no filter is there.
func CompressionOf(path string) unpack.Format {
	s, err := OpenStream(path)
	if err != nil {
		return unpack.None
	}
	s.Close()
	return s.Compression
}

// FromBloomError refuses to change a file of package bloom.
func FromBloomError(path string) error {
	return fmt.Errorf("%s was saved by package bloom, and only that package can change it", path)
}

// Filter is an open filter of any kind.
type Filter struct {
	*anyfilter.Filter
	File
}

// Open opens the filter at path. A compressed one is read into memory, and verified.
func Open(path string, opt blocked.Option) (f *Filter, err error) {
	s, err := OpenStream(path)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	f = &Filter{File: File{Path: path}}
	if s.Compression == unpack.None {
		f.Filter, err = anyfilter.Open(path, opt, f.guard.Option())
	} else if refusal := RefuseJournal(path); refusal != nil {
		return nil, refusal
	} else {
		f.Filter, err = Load(s, anyfilter.Read, opt)
	}
	if err != nil {
		return nil, err
	}
	f.Format, _ = keytext.FormatOf(f.Metadata()) // anyfilter has checked it
	return f, nil
}

// Blocked is an open filter of the blocked kind. It hashes no key, and so needs no secret.
type Blocked struct {
	Filter Source
	File
}

// Source is a *[blocked.Mapped], or a *[blocked.Filter] if the file is compressed.
type Source interface {
	blocked.Source
	Clone() (*blocked.Filter, error)
	Shrink(divisor uint64) (*blocked.Filter, error)
	Plan() blocked.Plan
	Stats() blocked.Stats
	Metadata() map[string]string
}

// OpenBlocked opens a filter that must be of the blocked kind.
func OpenBlocked(path string) (*Blocked, error) {
	if err := RefuseJournal(path); err != nil {
		return nil, err
	}
	s, err := OpenStream(path)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	f := &Blocked{File: File{Path: path}}
	switch {
	case s.Kind != "blocked":
		err = fmt.Errorf("%s is a %s filter, and this works only on blocked ones", path, s.Kind)
	case s.FromBloom:
		err = FromBloomError(path)
	case s.Compression == unpack.None:
		f.Filter, err = blocked.Open(path, anyfilter.WithoutSecret(), f.guard.Option())
	default:
		f.Filter, err = Load(s, blocked.Read, anyfilter.WithoutSecret())
	}
	if err != nil {
		return nil, err
	}
	f.Format, err = keytext.FormatOf(f.Filter.Metadata())
	if err != nil {
		return nil, cmp.Or(container.WithPath(path, err), f.Close())
	}
	return f, nil
}

// Close releases the filter.
func (f *Blocked) Close() error {
	if mapped, ok := f.Filter.(io.Closer); ok {
		return mapped.Close()
	}
	return nil
}
