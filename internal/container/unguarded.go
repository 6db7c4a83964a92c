package container

import (
	"bytes"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// witness counts the live mappings of one file that one goroutine has made without a Guard.
type witness struct {
	goroutine string
	path      string
	file      fs.FileInfo
	live      atomic.Int32
}

var witnesses struct {
	sync.Mutex
	all []*witness
}

// LeavesUnguarded calls open, and reports whether it mapped the file at path without a Guard, and kept the mapping.
// It needs no help from open, whose options may never arrive. Other goroutines are free to map the file meanwhile.
func LeavesUnguarded(path string, file fs.FileInfo, open func()) bool {
	w := &witness{goroutine: goroutineID(), path: path, file: file}
	witnesses.Lock()
	witnesses.all = append(witnesses.all, w)
	witnesses.Unlock()
	defer func() {
		witnesses.Lock()
		defer witnesses.Unlock()
		witnesses.all = slices.DeleteFunc(witnesses.all, func(other *witness) bool { return other == w })
	}()
	open()
	return w.live.Load() > 0
}

// noteUnguarded tells the innermost LeavesUnguarded on this goroutine of a mapping, and returns what ends the mapping.
func noteUnguarded(path string, file fs.FileInfo, unmap func() error) func() error {
	witnesses.Lock()
	defer witnesses.Unlock()
	for _, w := range slices.Backward(witnesses.all) {
		if (w.path == path || os.SameFile(w.file, file)) && w.goroutine == goroutineID() {
			w.live.Add(1)
			return func() error {
				w.live.Add(-1)
				return unmap()
			}
		}
	}
	return unmap
}

// goroutineID returns the start of a stack trace, such as "goroutine 7 ". Nothing else names the caller's goroutine.
func goroutineID() string {
	var trace [40]byte
	id, _, _ := bytes.Cut(trace[:runtime.Stack(trace[:], false)], []byte("["))
	// With GOTRACEBACK=system, the thread's name follows the number.
	id, _, _ = bytes.Cut(id, []byte("gp="))
	return string(id)
}
