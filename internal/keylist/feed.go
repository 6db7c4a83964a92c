package keylist

import (
	"errors"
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

// feeder reads the lists, one after another, into jobs.
type feeder struct {
	*Lists
	free    chan *job
	todo    chan<- *job
	ordered chan<- *job
}

var errStopped = errors.New("stopped")

func (f *feeder) feedAll(opened []*list) {
	defer close(f.ordered)
	defer closeAll(opened)
	for i, source := range f.sources {
		l, err := (*list)(nil), error(nil)
		if i < len(opened) {
			l = opened[i]
		} else {
			l, err = f.open(source)
		}
		if err == nil {
			err = f.feed(source, l)
		}
		if err != nil {
			f.fail(source, err)
			return
		}
	}
}

func (f *feeder) fail(source Source, err error) {
	if j := f.take(source); j != nil && !errors.Is(err, errStopped) {
		j.wholeErr, j.parsed = err, true
		j.done <- struct{}{}
		f.ordered <- j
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

func (f *feeder) feed(source Source, l *list) (err error) {
	defer l.close()
	c, layout, warning := &l.chunker, l.layout, l.warning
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
