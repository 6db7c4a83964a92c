//go:build unix

package reload_test

import (
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/reload"
)

func writeAt(t *testing.T, path string, data []byte, offset int64) {
	t.Helper()
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	_, err = f.WriteAt(data, offset)
	must(t, err)
	must(t, f.Close())
}

func wantMaybe(t *testing.T, h *handle) {
	t.Helper()
	if !holdsCommon(h) || !h.ContainsString("absent") || h.ContainsUint64Batch([]uint64{7, 8}, make([]bool, 2)) != 2 {
		t.Fatal("a damaged filter answered false")
	}
}

func TestDamagedMappingAnswersMaybe(t *testing.T) {
	page, other := int64(os.Getpagesize()), version(t, 1)
	cut := func(size int64) func(*testing.T, string) {
		return func(t *testing.T, path string) { must(t, os.Truncate(path, size)) }
	}
	for name, damage := range map[string]func(*testing.T, string){
		"cut to 0":             cut(0),
		"cut mid-page":         cut(page + page/2),
		"cut at a page":        cut(page),
		"cut in the last page": cut(int64(len(other)) - 40),
		"written over":         func(t *testing.T, path string) { writeAt(t, path, other, 0) },
	} {
		for probe, first := range map[string]func(*handle) bool{
			"single": func(h *handle) bool { return h.ContainsString(common[0]) },
			"batch":  func(h *handle) bool { return holdsCommon(h) },
			"Do":     func(h *handle) bool { return h.Do(func(f *blocked.Mapped) { holdsCommon(f) }) != nil },
		} {
			t.Run(name+"/"+probe, func(t *testing.T) {
				var reports atomic.Int32
				path := firstFile(t)
				h := open(t, path, reload.Config{Map: true, OnError: func(error) { reports.Add(1) }})
				damage(t, path)
				underLoad(t, func() bool { return first(h) }, func() {})
				wantMaybe(t, h)
				wantError(t, h.Err(), blocked.ErrTruncated)
				if n := reports.Load(); n != 1 {
					t.Errorf("%d reports, want 1", n)
				}
				publish(t, path, version(t, 2))
				must(t, h.Reload())
				must(t, h.Err())
				wantVersion(t, h, 2)
			})
		}
	}
}

func TestCutUnderLoad(t *testing.T) {
	path, good := firstFile(t), version(t, 0)
	h := open(t, path, reload.Config{Map: true})
	underLoad(t, func() bool { return holdsCommon(h) }, func() {
		for range 20 {
			must(t, os.Truncate(path, 0))
			wantMaybe(t, h)
			publish(t, path, good)
			must(t, h.Reload())
			wantVersion(t, h, 0)
		}
	})
}

func TestReloadFindsAWriteThatSparedTheEnd(t *testing.T) {
	path := firstFile(t)
	h := open(t, path, reload.Config{Map: true})
	writeAt(t, path, make([]byte, 50_000), 1000)
	wantError(t, h.Reload(), blocked.ErrCorrupt)
	wantMaybe(t, h)
	wantError(t, h.Err(), blocked.ErrCorrupt)
}

func TestPollingCuresAWriteThatKeptSizeAndTime(t *testing.T) {
	path := firstFile(t)
	before, err := os.Stat(path)
	must(t, err)
	// The write is over before the polling starts, so no poll can see it by the file's time.
	written := false
	h, err := reload.Open(path, func(path string, opts ...blocked.Option) (writtenOver, error) {
		f, err := blocked.Open(path, opts...)
		return writtenOver{f, func() {
			if !written {
				written = true
				writeAt(t, path, version(t, 1), 0)
				must(t, os.Chtimes(path, time.Time{}, before.ModTime()))
			}
		}}, err
	}, reload.Config{Map: true, Poll: time.Millisecond})
	must(t, err)
	eventually(t, "the cure", func() bool { return !h.ContainsUint64(0) })
	wantVersion(t, h, 1)
	must(t, h.Close())
}

// writtenOver is a filter whose file changes just after it is verified.
type writtenOver struct {
	*blocked.Mapped
	write func()
}

func (w writtenOver) Verify() error {
	defer w.write()
	return w.Mapped.Verify()
}

func TestFileCutUnderTheOpener(t *testing.T) {
	_, err := reload.Open(firstFile(t), func(path string, opts ...blocked.Option) (*blocked.Mapped, error) {
		f, err := blocked.Open(path, opts...)
		must(t, err)
		defer f.Close()
		must(t, os.Truncate(path, 0))
		t.Errorf("a file of no bytes answered %v", holdsCommon(f))
		return nil, os.ErrInvalid
	}, reload.Config{Map: true})
	wantError(t, err, blocked.ErrTruncated)
}
