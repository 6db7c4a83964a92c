package reload

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/internal/osfile"
)

const gateBits = 5

// generation is one loaded file.
type generation[F Filter] struct {
	filter F
	file   fs.FileInfo
	// end is the last 8 bytes of the mapping, if there is one, and checksum what they held.
	end      []byte
	checksum uint64
	damage   atomic.Pointer[error]
	// A probe holds one gate for reading. There are several so that cores do not fight over one cache line.
	gates [1 << gateBits]struct {
		_ [64]byte
		sync.RWMutex
	}
}

func load[F Filter](path string, open func(string, ...blocked.Option) (F, error), config Config) (_ *generation[F], err error) {
	defer osfile.CatchFault(debug.SetPanicOnFault(true), &err)
	g := new(generation[F])
	watch := option.New(option.Watch, func(v *option.Values) {
		v.OnMap = func(file []byte) { g.end = file[len(file)-8:] }
	})
	opts := append([]blocked.Option{watch}, config.Options...)
	if !config.Map {
		opts = append(opts, blocked.WithPrivateCopy())
	}
	if g.filter, err = open(path, opts...); err != nil {
		return nil, err
	}
	if err := g.verify(); err != nil {
		return nil, errors.Join(err, g.retire())
	}
	return g, nil
}

func (g *generation[F]) verify() (err error) {
	defer osfile.CatchFault(debug.SetPanicOnFault(true), &err)
	if g.end != nil {
		g.checksum = binary.LittleEndian.Uint64(g.end)
	}
	return verify(g.filter)
}

func verify(f Filter) error {
	// A filter without the method was verified as it was read.
	if filter, ok := f.(interface{ Verify() error }); ok {
		return filter.Verify()
	}
	return nil
}

// enter returns a gate that is held for reading, or nil if g is being retired.
func (g *generation[F]) enter() *sync.RWMutex {
	// Each goroutine has its own stack, so a local's address spreads them over the gates.
	var local byte
	gate := &g.gates[uint32(uintptr(unsafe.Pointer(&local))>>11)*0x9e3779b1>>(32-gateBits)].RWMutex
	if gate.TryRLock() {
		return gate
	}
	return nil
}

// retire waits for the probes in flight, shuts out later ones, and releases the filter.
func (g *generation[F]) retire() error {
	for i := range g.gates {
		g.gates[i].Lock()
	}
	if filter, ok := any(g.filter).(io.Closer); ok {
		return filter.Close()
	}
	return nil
}

var errOverwritten = fmt.Errorf("%w: the file was cut short or written over while it was mapped", blocked.ErrTruncated)

// use calls read, and opens the gate. An error means that what read saw is not to be trusted.
func (g *generation[F]) use(gate *sync.RWMutex, read func(F)) (err error) {
	defer gate.RUnlock()
	if damage := g.damage.Load(); damage != nil {
		return *damage
	}
	if g.end == nil {
		read(g.filter)
		return nil
	}
	defer osfile.CatchFault(debug.SetPanicOnFault(true), &err)
	read(g.filter)
	// Not all damage faults: the rest of a page that was cut reads as zeros, and a
	// file written over reads as the new one. Either changes the checksum at the end.
	if binary.LittleEndian.Uint64(g.end) != g.checksum {
		return errOverwritten
	}
	return nil
}
