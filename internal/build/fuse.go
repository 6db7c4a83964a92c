package build

import (
	"context"

	"github.com/blocked/blocked/fuse"
)

type fuseMaker struct {
	builder *fuse.Builder // nil once finish has it
}

func newFuseMaker(o order) (maker, error) {
	b, err := fuse.NewBuilder(o.Rate, append(o.hashing, fuse.WithTempDir(o.tempDir))...)
	return &fuseMaker{b}, err
}

func (m *fuseMaker) add(hashes []uint64) error {
	m.builder.AddHashBatch(hashes)
	return m.builder.Err()
}

// finish does not wait for the builder after an interrupt: the process is about to end.
func (m *fuseMaker) finish(ctx context.Context) (Made, error) {
	var (
		f    *fuse.Filter
		done = make(chan error, 1)
	)
	go func(b *fuse.Builder) {
		var err error
		f, err = b.Finish()
		done <- err
	}(m.builder)
	m.builder = nil
	select {
	case <-ctx.Done():
		return Made{}, ctx.Err()
	case err := <-done:
		if err != nil {
			return Made{}, err
		}
		stats := f.Stats()
		return Made{f, stats, stats.Count, true}, nil
	}
}

func (m *fuseMaker) close() {
	if m.builder != nil {
		m.builder.Clear()
	}
}
