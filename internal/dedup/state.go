package dedup

import (
	"cmp"
	"context"
	"io"
	"sync/atomic"
	"time"

	"github.com/blocked/blocked/internal/journal"
	"github.com/blocked/blocked/internal/osfile"
)

// savedWhole is a state that can have no journal: a window, a compressed file, or one with a very long name. It is saved again and again while it changes.
type savedWhole struct {
	filter  // safe for goroutines
	path    string
	content io.WriterTo
	changed atomic.Bool
	failure journal.Failure
	stop    context.CancelFunc
	stopped chan struct{}
}

// A save is followed by a pause of a second, or of so many times its own length if that is more.
const pausePerSave = 10

func keepWhole(path string, f filter, content io.WriterTo, isNew bool) (_ *savedWhole, err error) {
	if isNew { // so that others can read it from the start
		err = osfile.WriteLocked(path, osfile.Until(context.Background(), content))
	} else {
		err = osfile.CheckWritableLocked(path)
	}
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &savedWhole{filter: f, path: path, content: content, stop: stop, stopped: make(chan struct{})}
	go s.saveOften(ctx)
	return s, nil
}

func (s *savedWhole) saveOften(ctx context.Context) {
	defer close(s.stopped)
	for took := time.Duration(0); s.failure.Err() == nil; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(time.Second, pausePerSave*took)):
		}
		start := time.Now()
		if s.changed.Swap(false) {
			_ = s.failure.Note(s.save(ctx))
		}
		took = time.Since(start)
	}
}

func (s *savedWhole) save(ctx context.Context) error {
	return osfile.WriteLocked(s.path, osfile.Until(ctx, s.content))
}

func (s *savedWhole) TryAddHashBatch(hashes []uint64) (int, error) {
	n, err := s.filter.TryAddHashBatch(hashes)
	if n > 0 {
		s.changed.Store(true)
	}
	return n, cmp.Or(err, s.failure.Err())
}

// finish saves the state a last time. If ctx ends first, the one before stays.
func (s *savedWhole) finish(ctx context.Context) error {
	s.stop()
	<-s.stopped
	return s.save(ctx)
}
