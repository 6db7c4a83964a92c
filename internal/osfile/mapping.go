package osfile

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/blocked/blocked/internal/errs"
)

// Map maps the first size bytes of f, read-only. The mapping outlives f; unmap ends it.
// The error is errors.ErrUnsupported where the platform or the file system has no mappings.
func Map(f *os.File, size int64) (data []byte, unmap func() error, err error) {
	if uint64(size) > math.MaxInt {
		return nil, nil, fmt.Errorf("%w: %d bytes is more than this platform can map", errs.ErrTooLarge, size)
	}
	data, unmap, err = mapFile(f, int(size))
	if err != nil {
		return nil, nil, &fs.PathError{Op: "map", Path: f.Name(), Err: err}
	}
	return data, unmap, nil
}

// Preload brings every page of data into memory. It is quickest if data starts at a page.
func Preload(data []byte) (err error) {
	populate(data)
	// Touching the pages is quick now, and works where that advice is unknown or ignored.
	defer CatchFault(debug.SetPanicOnFault(true), &err, nil)
	var sum byte
	for i, page := 0, os.Getpagesize(); i < len(data); i += page {
		sum += data[i]
	}
	runtime.KeepAlive(sum)
	return nil
}

// CatchFault turns a memory fault, which reading a mapped file raises once the file
// is cut short, into an error. Other panics go on. Use it in this form:
//
//	defer osfile.CatchFault(debug.SetPanicOnFault(true), &err, intact)
//
// A nil dereference has no address, but under qemu neither has a fault. So a panic without one
// goes on if intact reports that the file is as it was. intact is nil for code that follows no pointer.
func CatchFault(previous bool, err *error, intact func() bool) {
	debug.SetPanicOnFault(previous)
	r := recover()
	if r == nil {
		return
	}
	if fault, ok := r.(runtime.Error); !ok || !strings.Contains(fault.Error(), "invalid memory address") {
		panic(r)
	}
	if _, hasAddress := r.(interface{ Addr() uintptr }); !hasAddress && intact != nil && intact() {
		panic(r)
	}
	*err = fmt.Errorf("%w: the file shrank, or its storage failed, while it was mapped", errs.ErrTruncated)
}
