package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/counting"
	"github.com/blocked/blocked/cuckoo"
	"github.com/blocked/blocked/fuse"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/tally"
	"github.com/blocked/blocked/quotient"
)

// built is a filter that build has made.
type built interface {
	io.WriterTo
	SetMetadata(pairs map[string]string) error
	Stats() blocked.Stats
}

// maker turns the hashes of a job's keys into one kind of filter.
type maker interface {
	add(hashes []uint64) error
	finish(ctx context.Context) (made, error)
	close()
}

// made is a maker's result. It carries the statistics, since they take a pass over the whole filter.
type made struct {
	filter   built
	stats    blocked.Stats
	distinct uint64
	exact    bool
}

// otherKind is a kind that build can make, beside the blocked filter.
type otherKind struct {
	name, can string
	bytesFor  func(capacity uint64, rate float64) (uint64, error)
	newMaker  func(j *buildJob) (maker, error)
}

var otherKinds = []otherKind{
	{"fuse", "never changes", fuse.BytesFor, newFuseMaker},
	{"cuckoo", "removes keys", cuckoo.BytesFor, addingOnce(cuckoo.New, (*cuckoo.Filter).TryAddHashBatch)},
	{"quotient", "removes keys, doubles and merges", quotient.BytesFor, addingOnce(quotient.New, (*quotient.Filter).TryAddHashBatch)},
	{"counting", "removes and counts keys", counting.BytesFor, addingOnce(counting.New, func(f *counting.Filter, hashes []uint64) (int, error) {
		f.AddHashBatch(hashes)
		return len(hashes), nil
	})},
}

func kindNames() string {
	names := []string{"blocked"}
	for _, k := range otherKinds {
		names = append(names, k.name)
	}
	return strings.Join(names, ", ")
}

// chooseKind checks the flags that depend on the kind, and returns the constructor of its maker.
func (j *buildJob) chooseKind() (func(*buildJob) (maker, error), error) {
	capacity, rate := max(1, uint64(j.capacity)), float64(j.rate)
	i := slices.IndexFunc(otherKinds, func(k otherKind) bool { return k.name == j.kind })
	switch {
	case j.kind == "blocked":
		_, err := choosePlan(capacity, rate, j.blocksPerKey)
		return newBlockedMaker, err
	case i < 0:
		return nil, fmt.Errorf("--kind %q is none of %s", j.kind, kindNames())
	case j.blocksPerKey != 0:
		return nil, errors.New("--blocks-per-key is only for --kind blocked")
	case j.kind == "fuse" && j.sized:
		return nil, errors.New("a fuse filter takes no keys later, so leave --capacity out")
	}
	bytes, err := otherKinds[i].bytesFor(capacity, rate)
	if err == nil {
		err = mem.Check(bytes)
	}
	return otherKinds[i].newMaker, err
}

type fuseMaker struct {
	builder *fuse.Builder // nil once finish has it
}

func newFuseMaker(j *buildJob) (maker, error) {
	b, err := fuse.NewBuilder(float64(j.rate), append(j.options, fuse.WithTempDir(j.tempDir))...)
	return &fuseMaker{b}, err
}

func (m *fuseMaker) add(hashes []uint64) error {
	m.builder.AddHashBatch(hashes)
	return m.builder.Err()
}

// finish does not wait for the builder after an interrupt: the process is about to end.
func (m *fuseMaker) finish(ctx context.Context) (made, error) {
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
		return made{}, ctx.Err()
	case err := <-done:
		if err != nil {
			return made{}, err
		}
		stats := f.Stats()
		return made{f, stats, stats.Count, true}, nil
	}
}

func (m *fuseMaker) close() {
	if m.builder != nil {
		m.builder.Clear()
	}
}

// onceMaker adds each distinct key once, for the kinds in which a repeat takes room, and would outlast one removal.
type onceMaker[F built] struct {
	job     *buildJob
	create  func(uint64, float64, ...blocked.Option) (F, error)
	insert  func(F, []uint64) (int, error)
	buckets tally.Buckets
}

func addingOnce[F built](create func(uint64, float64, ...blocked.Option) (F, error), insert func(F, []uint64) (int, error)) func(*buildJob) (maker, error) {
	return func(j *buildJob) (maker, error) {
		m := &onceMaker[F]{job: j, create: create, insert: insert}
		m.buckets.Dir = j.tempDir
		return m, nil
	}
}

func (m *onceMaker[F]) add(hashes []uint64) error { return m.buckets.Add(hashes) }
func (m *onceMaker[F]) close()                    { m.buckets.Close() }

func (m *onceMaker[F]) finish(ctx context.Context) (made, error) {
	_, keys, err := m.buckets.Count()
	if err != nil {
		return made{}, err
	}
	j, capacity := m.job, keys
	if j.sized {
		capacity = uint64(j.capacity)
		if keys > capacity {
			return made{}, j.overCapacity(fmt.Sprint(keys))
		}
	}
	f, err := m.create(capacity, float64(j.rate), j.options...)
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
		return made{}, err
	}
	return made{f, f.Stats(), keys, true}, nil
}
