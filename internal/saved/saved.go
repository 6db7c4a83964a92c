// Package saved opens filter files for the command, which must end with an error, and not crash, if one is cut short under it.
package saved

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/anyfilter"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keytext"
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
	file, err := container.OpenRegular(path)
	if err != nil {
		return anyfilter.Info{}, err
	}
	defer file.Close()
	info, err := anyfilter.Peek(file)
	return info, container.WithPath(path, err)
}

// Filter is an open filter of any kind.
type Filter struct {
	*anyfilter.Filter
	File
}

// Open opens the filter at path.
func Open(path string, opt blocked.Option) (f *Filter, err error) {
	f = &Filter{File: File{Path: path}}
	f.Filter, err = anyfilter.Open(path, opt, f.guard.Option())
	if err != nil {
		return nil, err
	}
	f.Format, _ = keytext.FormatOf(f.Metadata()) // anyfilter has checked it
	return f, nil
}

// Blocked is an open filter of the blocked kind. It hashes no key, and so needs no secret.
type Blocked struct {
	Filter *blocked.Mapped
	File
}

// OpenBlocked opens a filter that must be of the blocked kind.
func OpenBlocked(path string) (*Blocked, error) {
	info, err := Peek(path)
	if err == nil && info.Kind != "blocked" {
		err = fmt.Errorf("%s is a %s filter, and this works only on blocked ones", path, info.Kind)
	}
	if err != nil {
		return nil, err
	}
	f := &Blocked{File: File{Path: path}}
	f.Filter, err = blocked.Open(path, anyfilter.WithoutSecret(), f.guard.Option())
	if errors.Is(err, blocked.ErrNotFilter) {
		return nil, fmt.Errorf("%s was saved by package bloom, and only that package can change it", path)
	} else if err != nil {
		return nil, err
	}
	f.Format, err = keytext.FormatOf(f.Filter.Metadata())
	if err != nil {
		return nil, cmp.Or(container.WithPath(path, err), f.Close())
	}
	return f, nil
}

// Close releases the filter.
func (f *Blocked) Close() error { return f.Filter.Close() }
