package container

import (
	"fmt"
	"runtime/debug"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/internal/osfile"
)

var errOverwritten = fmt.Errorf("%w: the file was cut short or written over while it was mapped", errs.ErrTruncated)

// Guard makes it safe to read a mapped file that someone may cut short or write over.
type Guard struct {
	mapping sealed // without data if the file is not mapped
}

// Option is for the loader that opens the file.
func (g *Guard) Option() option.Option {
	return option.New(option.Watch, func(v *option.Values) {
		// A wrapper may have a guard of its own, which must not displace its caller's.
		earlier := v.OnMap
		v.OnMap = func(file []byte, headerSum, checksum uint64) {
			g.mapping = sealed{file, seal{headerSum, checksum}}
			if earlier != nil {
				earlier(file, headerSum, checksum)
			}
		}
	})
}

// Run calls read. An error means that the file is damaged: read was cut off, or what it saw is wrong.
func (g *Guard) Run(read func()) (err error) {
	if !g.Mapped() {
		read()
		return nil
	}
	defer osfile.CatchFault(debug.SetPanicOnFault(true), &err, g.mapping.intact)
	read()
	// Not all damage faults: the rest of a page that was cut reads as zeros, and a
	// file written over reads as the new one. Either breaks the seal.
	if !g.mapping.holds() {
		return errOverwritten
	}
	return nil
}

// Mapped reports whether the loader mapped the file.
func (g *Guard) Mapped() bool { return g.mapping.data != nil }
