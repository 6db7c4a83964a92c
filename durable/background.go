package durable

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// pace says when the journal is written, synced and folded.
type pace struct {
	flushEvery, syncEvery time.Duration
	// A journal is folded once it has a share of the filter's size, or leastFolded bytes if that is more.
	leastFolded int64
}

var usualPace = pace{flushEvery: 200 * time.Millisecond, syncEvery: time.Second, leastFolded: 64 << 20}

const (
	// A journal of a tenth of the filter's size is replayed in about the time that the filter takes to read.
	foldShare = 10
	// Adds that outrun the disk wait when the journal has half that size. Waiting sooner would only mean more folds.
	waitShare = 2
	// From flushFrom bytes in memory, the journal is written at once. At mostUnwritten, adds wait for that.
	flushFrom, mostUnwritten = 256 << 10, 4 << 20
)

// background is the state of three goroutines. They are apart since a slow sync or fold must not hold up the writes that guard against a kill.
type background struct {
	pace
	wantFlush, wantFold chan struct{}
	open                context.Context // ends when the filter is closed
	cancel              context.CancelFunc
	running             sync.WaitGroup

	// The journal's lengths at which it is folded, and at which adds wait for that.
	foldFrom, waitFrom atomic.Int64
	// rotated is closed, and replaced, when a new journal has begun or none will.
	rotated atomic.Pointer[chan struct{}]
	hasOld  bool // an old journal is on the disk
}

func (f *core) start() {
	f.wantFlush, f.wantFold = make(chan struct{}, 1), make(chan struct{}, 1)
	f.open, f.cancel = context.WithCancel(context.Background())
	f.announceRotation()
	if f.hasOld {
		signal(f.wantFold)
	}
	f.repeat(time.Tick(f.flushEvery), f.wantFlush, func() error { return f.journal.Load().Flush() })
	f.repeat(time.Tick(f.syncEvery), nil, func() error { return f.journal.Load().Sync() })
	f.repeat(nil, f.wantFold, f.fold)
}

// repeat does a job at each tick and each request, until the filter is closed.
func (f *core) repeat(ticks <-chan time.Time, requests <-chan struct{}, job func() error) {
	f.running.Add(1)
	go func() {
		defer f.running.Done()
		for {
			select {
			case <-f.open.Done():
				return
			case <-ticks:
			case <-requests:
			}
			if f.failure.Note(job()) != nil {
				f.announceRotation()
			}
		}
	}()
}

func (b *background) stop() {
	b.cancel()
	b.running.Wait()
}

func signal(requests chan<- struct{}) {
	select {
	case requests <- struct{}{}:
	default: // one is waiting already
	}
}

func (b *background) noteSize(bytes uint64) {
	b.foldFrom.Store(max(b.leastFolded, int64(bytes/foldShare)))
	b.waitFrom.Store(max(2*b.leastFolded, int64(bytes/waitShare)))
}

func (b *background) announceRotation() {
	next := make(chan struct{})
	if last := b.rotated.Swap(&next); last != nil {
		close(*last)
	}
}

// keepPace asks for the writes and folds that are due. It waits while they are so far behind that memory or the journal would pass its bound.
func (f *core) keepPace() {
	for {
		rotated := *f.rotated.Load() // before the journal, so that no rotation is missed
		w := f.journal.Load()
		if unwritten := w.Unwritten(); unwritten >= mostUnwritten {
			_ = f.failure.Note(w.Flush())
		} else if unwritten >= flushFrom {
			signal(f.wantFlush)
		}
		length := w.Len()
		if length < f.foldFrom.Load() || f.failure.Err() != nil {
			return
		}
		signal(f.wantFold)
		if length < f.waitFrom.Load() {
			return
		}
		select {
		case <-rotated:
		case <-f.open.Done():
		}
	}
}
