package main

import (
	"fmt"
	"io"
	"os"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/counting"
	"github.com/blocked/blocked/cuckoo"
	"github.com/blocked/blocked/fuse"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/quotient"
	"github.com/blocked/blocked/scalable"
)

// keyless lets a command that hashes no key open a filter without its secret.
var keyless = option.New(option.Keyless, nil)

// prober is what the commands need of every kind of filter.
type prober interface {
	blocked.HashProber
	ContainsBatch(keys [][]byte, found []bool) int
	Stats() blocked.Stats
}

// savedFilter is an open filter file of any kind.
type savedFilter struct {
	prober
	path   string
	header container.Header
	format keyFormat
	guard  container.Guard
}

// peekFilter reads the header of the filter at path.
func peekFilter(path string) (header container.Header, format keyFormat, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return header, format, fmt.Errorf("%s: a filter must be a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return header, format, err
	}
	defer file.Close()
	header, err = container.Peek(file)
	if err == nil {
		format, err = keyFormatOf(header.Metadata)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return header, format, err
}

// openFilter maps the filter at path, or reads it if its kind cannot be mapped.
func openFilter(path string, opts ...blocked.Option) (f *savedFilter, err error) {
	f = &savedFilter{path: path}
	f.header, f.format, err = peekFilter(path)
	if err != nil {
		return nil, err
	}
	opts = append(opts, f.guard.Option())
	switch f.header.Kind {
	case container.Scalable:
		f.prober, err = scalable.ReadFile(path, opts...)
	case container.Window:
		f.prober, err = readWindows(path, &f.header, opts)
	case container.Counting:
		f.prober, err = counting.Open(path, opts...)
	case container.Fuse:
		f.prober, err = fuse.Open(path, opts...)
	case container.Cuckoo:
		f.prober, err = cuckoo.Open(path, opts...)
	case container.Quotient:
		f.prober, err = quotient.Open(path, opts...)
	default:
		f.prober, err = blocked.Open(path, opts...)
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

// read calls use, which reads the filter. A file that is cut short meanwhile gives an error.
func (f *savedFilter) read(use func()) error {
	if err := f.guard.Run(use); err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	return nil
}

// verify checks the checksum of a mapped filter. One that was read has been checked.
func (f *savedFilter) verify() error {
	if mapped, ok := f.prober.(interface{ Verify() error }); ok {
		return mapped.Verify()
	}
	return nil
}

func (f *savedFilter) close() {
	if mapped, ok := f.prober.(io.Closer); ok {
		_ = mapped.Close() // it was only read
	}
}
