// Package reload keeps a saved filter current: it swaps to a new file, on
// request or by polling, while probes go on.
//
// A new file is verified before it is used. If it is bad, the old filter stays
// and the error is reported. An old filter is released once no probe uses it.
//
// A poll sees a new file even if its size and modification time are the old one's, as after cp -p:
// it also compares the header, the checksums and, on Unix, the change time. It reads no whole payload for that.
//
// Publish a new file by renaming it over the old one, as WriteFile does. A copy in
// place is seen half written, which is refused and reported; with [Config.Map]
// it also spoils the filter in use.
package reload

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/blocked/blocked"
)

// Config says how a [Handle] works. The zero Config holds a private copy, and reloads only on request.
type Config struct {
	// Poll is how often to look for a new file; 0 means never.
	Poll time.Duration
	// Map maps the file instead of holding a private copy, so that processes share its memory.
	// If the file is then cut short or written over, probes answer "maybe" until
	// a reload succeeds, and the error is reported. Probes notice this by the file's header and end.
	// A write that has changed neither yet, as with dd conv=notrunc or rsync --inplace,
	// can give wrong answers until the next poll or Reload. So replace the file only by rename.
	Map bool
	// Options go to the function that opens the file: the secret, for example.
	Options []blocked.Option
	// OnError, if set, is told of errors that no caller receives: a failed poll, and
	// a mapped file that is damaged. It is told once, until the error changes or is cured.
	// It runs on the goroutine that met the error, perhaps a probe's, and must not call Close.
	OnError func(error)
}

// Handle answers probes from the latest good filter at a path. It is safe for goroutines.
type Handle[F Filter] struct {
	path    string
	open    func(string, ...blocked.Option) (F, error)
	config  Config
	current atomic.Pointer[generation[F]] // nil once closed
	failure atomic.Pointer[error]

	reloading sync.Mutex
	tried     stamp  // the file that need not be tried again
	known     *error // the damage that had been found when it was tried

	closing sync.Once
	stop    chan struct{}
	polling sync.WaitGroup
}

// Open loads the filter at path with open, which is the Open or ReadFile of any
// of this module's packages, or a function that passes its options on to one.
//
// If open drops its options and returns a copy, that works, without [Config.Options]. If it drops them and
// maps the file, the error is [blocked.ErrInvalid], since nothing would guard that mapping; this is seen when
// open maps it on the goroutine that called it. A panic in open, such as a nil dereference, is not recovered.
func Open[F Filter](path string, open func(string, ...blocked.Option) (F, error), config Config) (*Handle[F], error) {
	switch {
	case open == nil:
		return nil, fmt.Errorf("%w: the function that opens the file is nil", blocked.ErrInvalid)
	case config.Poll < 0:
		return nil, fmt.Errorf("%w: the polling interval is negative: %v", blocked.ErrInvalid, config.Poll)
	}
	config.Options = slices.Clone(config.Options)
	h := &Handle[F]{path: path, open: open, config: config, stop: make(chan struct{})}
	if err := h.swap(); err != nil {
		return nil, err
	}
	if config.Poll > 0 {
		h.polling.Add(1)
		go h.poll()
	}
	return h, nil
}

// Reload loads the file anew and, if it is good, swaps to it. Probes that start
// after Reload returns use the new filter. After an error they use the old one.
func (h *Handle[F]) Reload() error {
	h.reloading.Lock()
	defer h.reloading.Unlock()
	if h.current.Load() == nil {
		return fmt.Errorf("reload %s: %w", h.path, fs.ErrClosed)
	}
	err := h.swap()
	h.note(err)
	return err
}

// Err returns why the handle is not serving the file now at its path, or nil. A successful reload clears it.
func (h *Handle[F]) Err() error {
	if g := h.current.Load(); g != nil && g.damage.Load() != nil {
		return *g.damage.Load()
	}
	if err := h.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Close stops the polling, waits for the probes in flight, and releases the filter.
// Afterwards Close does nothing, and a probe panics with a message.
func (h *Handle[F]) Close() (err error) {
	h.closing.Do(func() {
		// The polling ends first, since OnError may probe.
		close(h.stop)
		h.polling.Wait()
		h.reloading.Lock()
		old := h.current.Swap(nil)
		h.reloading.Unlock()
		err = old.retire()
	})
	return err
}

func (h *Handle[F]) swap() error {
	h.tried, h.known = stamp{}, nil
	// The file is noted before it is read, so that a change in between is seen by the next poll.
	file, err := stampOf(h.path)
	if err != nil {
		return err
	}
	next, err := load(h.path, file, h.open, h.config)
	// A bad file stays bad, but the system's refusals may pass.
	if err == nil || isBadFile(err) || errors.Is(err, errDroppedOptions) {
		h.tried = file
	}
	if err != nil {
		h.recheck(file.info)
		return err
	}
	if old := h.current.Swap(next); old != nil {
		return old.retire()
	}
	return nil
}

// recheck verifies the filter in use if it maps the file that has just been refused.
// Probes cannot see a write that spared the file's header and end.
func (h *Handle[F]) recheck(refused fs.FileInfo) {
	g := h.current.Load()
	if g == nil {
		return
	}
	if g.guard.Mapped() && g.damage.Load() == nil && os.SameFile(refused, g.file) {
		if err := verify(g.filter); err != nil {
			g.damage.CompareAndSwap(nil, &err)
		}
	}
	h.known = g.damage.Load()
}

func isBadFile(err error) bool {
	return slices.ContainsFunc([]error{
		blocked.ErrCorrupt, blocked.ErrTruncated, blocked.ErrNotFilter, blocked.ErrUnsupported,
		blocked.ErrKind, blocked.ErrSecret, blocked.ErrIncompatible,
	}, func(target error) bool { return errors.Is(err, target) })
}

// note records the outcome of a reload, and reports whether it is a new error.
func (h *Handle[F]) note(err error) bool {
	if err == nil {
		h.failure.Store(nil)
		return false
	}
	last := h.failure.Swap(&err)
	return last == nil || (*last).Error() != err.Error()
}

func (h *Handle[F]) report(err error) {
	if h.config.OnError != nil {
		h.config.OnError(err)
	}
}

func (h *Handle[F]) poll() {
	defer h.polling.Done()
	ticker := time.NewTicker(h.config.Poll)
	defer ticker.Stop()
	for {
		select {
		case <-h.stop:
			return
		case <-ticker.C:
			if err := h.reloadIfChanged(); err != nil {
				h.report(err)
			}
		}
	}
}

// reloadIfChanged returns only an error that has not been reported.
func (h *Handle[F]) reloadIfChanged() error {
	h.reloading.Lock()
	defer h.reloading.Unlock()
	// New damage shows a write that the stamp may hide: the same file, copied over itself.
	if h.tried.isCurrent(h.path) && h.current.Load().damage.Load() == h.known {
		return nil
	}
	if err := h.swap(); h.note(err) {
		return err
	}
	return nil
}
