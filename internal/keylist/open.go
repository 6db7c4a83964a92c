package keylist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/blocked/blocked/internal/errs"
)

// Lists is some sources whose format is known.
type Lists struct {
	ctx      context.Context
	sources  []Source
	options  Options
	detected bool
	opened   []*list // the first sources, which had to be looked at
}

// Open settles the format of the sources, and reads their start if it must. It returns when ctx ends even if a source is waiting for input.
func Open(ctx context.Context, sources []Source, o Options) (*Lists, error) {
	ls := &Lists{ctx: ctx, sources: sources, options: o, detected: o.Format == Detect}
	done := make(chan error, 1)
	go func() { done <- ls.detect() }()
	err, interrupted := receive(ctx, done)
	if err := cmp.Or(interrupted, err); err != nil {
		return nil, err
	}
	return ls, nil
}

func (ls *Lists) detect() error {
	for ls.options.Format == Detect && len(ls.opened) < len(ls.sources) {
		source := ls.sources[len(ls.opened)]
		l, err := ls.open(source)
		if err != nil {
			return fmt.Errorf("%s: %w", source.Name, errs.WithoutPath(err))
		}
		if ls.options.Format == Detect {
			l.close() // it is blank, and has been read
		}
		ls.opened = append(ls.opened, l)
	}
	ls.options.Format = max(ls.options.Format, Lines)
	return nil
}

// Format returns the format, given or detected.
func (ls *Lists) Format() Format { return ls.options.Format }

// Close releases the sources that Open has opened and no Scan has taken.
func (ls *Lists) Close() { closeAll(ls.opened) }

// list is one open source.
type list struct {
	chunker
	layout  *layout
	warning string
	release func()
}

func (l *list) close() {
	if l.release != nil {
		l.release()
		l.release = nil
	}
}

func closeAll(lists []*list) {
	for _, l := range lists {
		l.close()
	}
}

func (ls *Lists) open(source Source) (*list, error) {
	file, err := source.Open()
	if err != nil {
		return nil, err
	}
	text, release, err := decode(file)
	l := &list{chunker: chunker{src: text}, release: func() {
		release()
		_ = file.Close() // it was only read
	}}
	if err == nil {
		err = ls.settle(source.Name, l)
	}
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

// settle decides the format and, for a table, the layout, looking ahead if it must.
func (ls *Lists) settle(name string, l *list) (err error) {
	o := &ls.options
	if !ls.detected && o.Format != CSV {
		return nil
	}
	// Queries may come slowly, so their header is first sought in what is there.
	sample := peek(&l.chunker, sampleSize, o.KeepText && hasName(o.Column), func(start []byte) bool {
		_, _, err := findTable(start, o)
		return err == nil && len(grids(start)[0].rows) > 1
	})
	format := o.Format
	if ls.detected {
		format = detect(name, sample)
	}
	switch {
	case format == CSV:
		l.layout, l.warning, err = findTable(sample, o)
	case o.Format == Detect && format == Detect && isBlank(sample) && errors.Is(l.err, io.EOF): // a later list decides
	case o.Format == Detect:
		o.Format = max(format, Lines)
	case format != Detect && format != o.Format:
		err = fmt.Errorf("this looks like %s, and the lists before it like %s; choose with --format", format, o.Format)
	}
	return err
}

func hasName(column string) bool { return column != "" && (column[0] < '0' || column[0] > '9') }

func isBlank(sample []byte) bool {
	for s := newSplitter(sample); s.more(); {
		if _, line := s.next(); len(line) > 0 {
			return false
		}
	}
	return true
}

// peek returns at least size bytes of c's lines, or all there are, and leaves them to be read.
// If eager, it stops as soon as it has enough.
func peek(c *chunker, size int, eager bool, enough func([]byte) bool) (sample []byte) {
	for {
		atLeast := size
		if eager {
			atLeast = len(sample) + 1
		}
		var err error
		sample, err = c.next(sample, atLeast)
		c.unread(sample)
		if err != nil || len(sample) >= size || enough(sample) {
			return sample
		}
	}
}
