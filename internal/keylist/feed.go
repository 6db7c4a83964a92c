package keylist

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// job is one chunk on its way from the feeder, through a worker, to the caller.
type job struct {
	parser
	source   string
	first    bool // the source's first chunk
	chunk    []byte
	parsed   bool
	warnings []string
	misfit   bool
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
	header  [][]byte // of the last table
}

func (f *feeder) feedAll(opened []*list) {
	defer close(f.ordered)
	defer closeAll(opened)
	for _, l := range opened {
		if !f.feed(l) {
			return
		}
	}
	for source, ok := f.rest.next(); ok; source, ok = f.rest.next() {
		l, err := f.open(source)
		if err != nil {
			f.fail(source.Name, err)
		}
		if err != nil || !f.feed(l) {
			return
		}
	}
}

func (f *feeder) fail(source string, err error) {
	if j := f.take(source); j != nil {
		j.wholeErr, j.parsed = err, true
		j.done <- struct{}{}
		f.ordered <- j
	}
}

// take waits for a free job. The other channels have room for all jobs, so only this can block.
func (f *feeder) take(source string) *job {
	select {
	case j := <-f.free:
		*j = job{parser: j.parser, source: source, chunk: j.chunk[:0], slot: j.slot, done: j.done}
		j.reset(f.options)
		return j
	case <-f.ctx.Done():
		return nil
	}
}

// feed reports whether the scan goes on.
func (f *feeder) feed(l *list) bool {
	defer l.close()
	if t := l.layout; t != nil && t.header != nil {
		t.repeated, f.header = slices.EqualFunc(t.header, f.header, bytes.Equal), t.header
	}
	least := 1
	if f.options.Use == Keys { // nobody waits for an answer, and a small file makes one job
		least = chunkSize / 4
	}
	for first, open := true, 0; ; first = false {
		j := f.take(l.name)
		if j == nil {
			return false
		}
		if first {
			j.first, j.warnings, j.misfit = true, l.warnings, l.misfit
		}
		var err error
		j.chunk, err = l.next(j.chunk, open+least)
		if !errors.Is(err, io.EOF) {
			j.readErr = err
		}
		j.endings, j.reader.Context = l.endings, l.context
		// What depends on all that came before is parsed here, in order.
		switch {
		case l.layout != nil:
			rest := j.chunk[j.parseRows(j.chunk, l.layout, errors.Is(err, io.EOF)):]
			l.unread(rest)
			j.parsed, open = true, len(rest)
			if open > chunkSize { // or parsing it anew for each read would take quadratic time
				open += open / 2
			}
		case j.Place == InLines && l.context.MayChange(j.chunk, j.Type):
			j.parseLines(j.chunk)
			j.parsed, l.context = true, j.reader.Context
		}
		failed := j.readErr != nil || j.err != nil
		f.ordered <- j
		f.todo <- j
		if failed || err != nil {
			return !failed
		}
	}
}
