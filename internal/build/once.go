package build

import (
	"context"
	"fmt"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/tally"
)

// onceMaker adds each distinct key once, for the kinds in which a repeat takes room, and would outlast one removal.
type onceMaker[F Filter] struct {
	order
	create  func(uint64, float64, ...blocked.Option) (F, error)
	insert  func(F, []uint64) (int, error)
	buckets tally.Buckets
}

func addingOnce[F Filter](create func(uint64, float64, ...blocked.Option) (F, error), insert func(F, []uint64) (int, error)) func(order) (maker, error) {
	return func(o order) (maker, error) {
		m := &onceMaker[F]{order: o, create: create, insert: insert}
		m.buckets.Dir = o.tempDir
		return m, nil
	}
}

func (m *onceMaker[F]) add(hashes []uint64) error { return m.buckets.Add(hashes) }
func (m *onceMaker[F]) close()                    { m.buckets.Close() }

func (m *onceMaker[F]) finish(ctx context.Context) (Made, error) {
	_, keys, err := m.buckets.Count()
	if err != nil {
		return Made{}, err
	}
	capacity := keys
	if m.Sized {
		capacity = m.Capacity
		if keys > capacity {
			return Made{}, m.overCapacity(fmt.Sprint(keys))
		}
	}
	f, err := m.create(capacity, m.Rate, m.hashing...)
	var scratch tally.Scratch
	for i := 0; i < tally.BucketCount && err == nil; i++ {
		err = m.buckets.Distinct(i, &scratch, func(hashes []uint64) error {
			if _, err := m.insert(f, hashes); err != nil {
				return fmt.Errorf("%w; try another --seed", err)
			}
			return ctx.Err()
		})
	}
	if err != nil {
		return Made{}, err
	}
	return Made{f, f.Stats(), keys, true}, nil
}
