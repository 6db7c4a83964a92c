package reload

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/osfile"
)

const gateBits = 5

var errDroppedOptions = fmt.Errorf("%w: the function that opens the file mapped it without the options that it was given; "+
	"it must pass them all on, or a write to the file could crash the program", blocked.ErrInvalid)

// generation is one loaded file.
type generation[F Filter] struct {
	filter F
	file   fs.FileInfo
	guard  container.Guard
	damage atomic.Pointer[error]
	// A probe holds one gate for reading. There are several so that cores do not fight over one cache line.
	gates [1 << gateBits]struct {
		_ [64]byte
		sync.RWMutex
	}
}

// load opens the file at path, which was last seen as file.
func load[F Filter](path string, file stamp, open func(string, ...blocked.Option) (F, error), config Config) (_ *generation[F], err error) {
	g := &generation[F]{file: file.info}
	// The opener may read the mapping that it has made. Any other bad address is its own bug.
	defer osfile.CatchFault(debug.SetPanicOnFault(true), &err, func() bool { return !config.Map || file.isCurrent(path) })
	opts := append([]blocked.Option{g.guard.Option()}, config.Options...)
	if !config.Map {
		opts = append(opts, blocked.WithPrivateCopy())
	}
	unguarded := container.LeavesUnguarded(path, file.info, func() {
		err = osfile.OpenPatiently(func() (err error) {
			g.filter, err = open(path, opts...)
			return err
		})
	})
	switch {
	case err != nil:
		return nil, err
	case unguarded || g.guard.Mapped() && !config.Map:
		err = container.WithPath(path, errDroppedOptions)
	default:
		err = verify(g.filter)
	}
	if err != nil {
		return nil, errors.Join(err, g.retire())
	}
	return g, nil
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

// use calls read, and opens the gate. An error means that what read saw is not to be trusted.
func (g *generation[F]) use(gate *sync.RWMutex, read func(F)) (err error) {
	defer gate.RUnlock()
	if damage := g.damage.Load(); damage != nil {
		return *damage
	}
	return g.guard.Run(func() { read(g.filter) })
}
