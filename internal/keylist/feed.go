package keylist

import (
	"context"
	"errors"
	"fmt"
	"io"
)

// job is one chunk on its way from the feeder, through a worker, to the caller.
type job struct {
	parser
	source   string
	first    bool // the source's first chunk
	chunk    []byte
	parsed   bool
	warning  string
	readErr  error // what ended the input after this chunk
	wholeErr error // what is wrong with the source as a whole
	slot     int
	done     chan struct{}
}

// feeder reads the sources, one after another, into jobs.
type feeder struct {
	ctx      context.Context
	options  Options
	detected bool
	started  bool
	free     chan *job
	formats  chan<- Format // gets the format once, and is read when the caller is ready for batches
	ready    <-chan struct{}
	todo     chan<- *job
	ordered  chan<- *job
}

var errStopped = errors.New("stopped")

func (f *feeder) feedAll(sources []Source) {
	defer close(f.ordered)
	for _, source := range sources {
		if err := f.feed(source); err != nil {
			if j := f.take(source); j != nil && !errors.Is(err, errStopped) {
				j.wholeErr, j.parsed = err, true
				j.done <- struct{}{}
				f.ordered <- j
			}
			return
		}
	}
}

// take waits for a free job. The other channels have room for all jobs, so only this can block.
func (f *feeder) take(source Source) *job {
	select {
	case j := <-f.free:
		*j = job{parser: j.parser, source: source.Name, chunk: j.chunk[:0], slot: j.slot, done: j.done}
		j.reset(f.options, f.detected)
		return j
	case <-f.ctx.Done():
		return nil
	}
}

func (f *feeder) feed(source Source) error {
	file, err := source.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	text, release, err := decode(file)
	defer release()
	if err != nil {
		return err
	}
	c := &chunker{src: text}
	layout, warning, err := f.settle(source.Name, c)
	if err != nil {
		return err
	}

	for first, open := true, 0; ; first = false {
		j := f.take(source)
		if j == nil {
			return errStopped
		}
		j.first, j.warning, warning = first, warning, ""
		j.chunk, err = c.next(j.chunk, open+1)
		if !errors.Is(err, io.EOF) {
			j.readErr = err
		}
		// Where a row ends depends on all that came before, so tables are parsed here.
		j.parsed = layout != nil
		if j.parsed {
			rest := j.chunk[j.parseRows(j.chunk, layout, errors.Is(err, io.EOF)):]
			c.unread(rest)
			open = len(rest)
		}
		failed := j.readErr != nil || j.err != nil
		f.ordered <- j
		f.todo <- j
		if failed {
			return errStopped
		} else if err != nil {
			return nil
		}
	}
}

// settle decides the format and, for a table, the layout, looking ahead if it must.
func (f *feeder) settle(name string, c *chunker) (layout *table, warning string, err error) {
	o := &f.options
	if f.detected || o.Format == CSV {
		// Queries may come slowly, so their header is first sought in what is there.
		sample := peek(c, sampleSize, o.KeepText && hasName(o.Column), func(start []byte) bool {
			_, _, err := findTable(start, o)
			return err == nil && len(grids(start)[0].rows) > 1
		})
		format := o.Format
		if f.detected {
			format = detect(name, sample)
		}
		switch {
		case format == CSV:
			layout, warning, err = findTable(sample, o)
			if err != nil {
				return nil, "", err
			}
		case o.Format == Detect && format == Detect && isBlank(sample) && errors.Is(c.err, io.EOF):
			return nil, "", nil // a later list decides
		case o.Format == Detect:
			o.Format = max(format, Lines)
		case format != Detect && format != o.Format:
			return nil, "", fmt.Errorf("this looks like %s, and the lists before it like %s; choose with --format", format, o.Format)
		}
	}
	if !f.started {
		f.started = true
		f.formats <- o.Format
		select {
		case <-f.ready:
		case <-f.ctx.Done():
			return nil, "", errStopped
		}
	}
	return layout, warning, nil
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
