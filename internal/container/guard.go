package container

import (
	"fmt"
	"runtime/debug"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/internal/osfile"
)

var errOverwritten = fmt.Errorf("%w: the file was cut short or written over while it was mapped", errs.ErrTruncated)

// Guard makes it safe to read a mapped file that someone may cut short.
type Guard struct {
	trailer  []byte // nil if the file is not mapped
	checksum uint64
}

// Option is for the loader that opens the file.
func (g *Guard) Option() option.Option {
	return option.New(option.Watch, func(v *option.Values) {
		v.OnMap = func(file []byte) {
			g.trailer = file[len(file)-trailerSize:]
			// If this faults, so will the next Run.
			_ = g.Run(func() { g.checksum = le.Uint64(g.trailer) })
		}
	})
}

// Run calls read. An error means that the file is damaged: read was cut off, or what it saw is wrong.
func (g *Guard) Run(read func()) (err error) {
	if g.trailer == nil {
		read()
		return nil
	}
	defer osfile.CatchFault(debug.SetPanicOnFault(true), &err)
	read()
	// Not all damage faults: the rest of a page that was cut reads as zeros, and a
	// file written over reads as the new one. Either changes the checksum at the end.
	if le.Uint64(g.trailer) != g.checksum {
		return errOverwritten
	}
	return nil
}

// Mapped reports whether the loader mapped the file.
func (g *Guard) Mapped() bool { return g.trailer != nil }
