package build

import (
	"context"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/ribbon"
)

// builder is the Builder of a kind that is made from all its keys at once.
type builder[F Filter] interface {
	AddHashBatch(hashes []uint64)
	Err() error
	Finish() (F, error)
	Clear()
}

type staticMaker[F Filter] struct {
	builder builder[F] // nil once finish has it
}

func building[F Filter, B builder[F]](create func(float64, ...blocked.Option) (B, error)) func(order) (maker, error) {
	return func(o order) (maker, error) {
		b, err := create(o.Rate, append(o.hashing, ribbon.WithTempDir(o.tempDir))...) // every builder takes this option
		return &staticMaker[F]{b}, err
	}
}

func (m *staticMaker[F]) add(hashes []uint64) error {
	m.builder.AddHashBatch(hashes)
	return m.builder.Err()
}

// finish does not wait for the builder after an interrupt: the process is about to end.
func (m *staticMaker[F]) finish(ctx context.Context) (Made, error) {
	var (
		f    F
		done = make(chan error, 1)
	)
	go func(b builder[F]) {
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

func (m *staticMaker[F]) close() {
	if m.builder != nil {
		m.builder.Clear()
	}
}

// largeList is the fewest keys for which a smaller file is worth a hint.
const largeList = 100_000

// ribbonInstead returns the size of a ribbon filter, if the list was large and built whole, and that saves a quarter. If not, it returns 0.
func (s Shape) ribbonInstead(m *Made) uint64 {
	bytes, err := ribbon.BytesFor(m.Distinct, s.Rate)
	if err != nil || s.Sized || m.Distinct < largeList || 4*bytes > 3*m.Stats.Bytes {
		return 0
	}
	return bytes
}
