package mem

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/blocked/blocked/internal/errs"
)

// Owner holds memory outside the Go heap, where the collector does not count it, and so lets no garbage grow in proportion.
// It is released by Close, or once the Owner is unreachable. So whoever reads it must keep the Owner alive meanwhile.
// The nil Owner allocates on the heap.
type Owner struct {
	releases *[]func() error
	cleanup  runtime.Cleanup
}

// NewOwner returns an Owner of nothing.
func NewOwner() *Owner {
	o := &Owner{releases: new([]func() error)}
	o.cleanup = runtime.AddCleanup(o, func(releases *[]func() error) { _ = releaseAll(releases) }, o.releases)
	return o
}

// Defer adds to what Close does, the last first. release must not refer to the Owner.
func (o *Owner) Defer(release func() error) { *o.releases = append(*o.releases, release) }

// Close releases everything. Further calls do nothing.
func (o *Owner) Close() error {
	if o == nil {
		return nil
	}
	o.cleanup.Stop()
	defer runtime.KeepAlive(o)
	return releaseAll(o.releases)
}

func releaseAll(releases *[]func() error) (err error) {
	for i := len(*releases) - 1; i >= 0; i-- {
		err = errors.Join(err, (*releases)[i]())
	}
	*releases = nil
	return err
}

// leastOwned keeps small filters on the heap: the system allows a process only so many mappings.
const leastOwned = 256 << 10

// Alloc is the function Alloc, but outside the heap.
func (o *Owner) Alloc(size uint64) ([]byte, error) {
	if o == nil || size < leastOwned || !hasScratch {
		return Alloc(size)
	}
	owned.collectIfGrown()
	if err := Check(size); err != nil {
		return nil, err
	}
	b, release, err := Scratch(int(size))
	if err != nil {
		return nil, fmt.Errorf("%w: the system refuses %s of memory: %w", errs.ErrTooLarge, Size(size), err)
	}
	adviseHuge(b)
	owned.change(int64(size))
	o.Defer(func() error {
		release()
		owned.change(-int64(size))
		return nil
	})
	return b, nil
}

// pacer makes up for the collector, which does not see the memory of Owners, and so may not look for dropped ones.
type pacer struct {
	sync.Mutex
	bytes, baseline int64
}

var owned pacer

func (p *pacer) change(bytes int64) {
	p.Lock()
	defer p.Unlock()
	p.bytes += bytes
	p.baseline = min(p.baseline, p.bytes)
}

func (p *pacer) collectIfGrown() {
	const slack = 64 << 20
	p.Lock()
	grown := p.bytes > 2*p.baseline+slack
	if grown {
		p.baseline = p.bytes
	}
	p.Unlock()
	if grown {
		runtime.GC()
	}
}
