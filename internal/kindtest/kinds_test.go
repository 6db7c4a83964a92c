package kindtest

import (
	"bytes"
	"encoding"
	"encoding/json"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/counting"
	"github.com/blocked/blocked/cuckoo"
	"github.com/blocked/blocked/fuse"
	"github.com/blocked/blocked/internal/testkit"
	"github.com/blocked/blocked/quotient"
	"github.com/blocked/blocked/reload"
	"github.com/blocked/blocked/ribbon"
	"github.com/blocked/blocked/scalable"
	"github.com/blocked/blocked/window"
)

type hasher interface {
	Hash(key []byte) uint64
	HashString(key string) uint64
	HashUint64(key uint64) uint64
}

// probed is what every form of every kind has.
type probed interface {
	reload.Filter
	io.WriterTo
	encoding.BinaryMarshaler
	json.Marshaler
	hasher
	Metadata() map[string]string
	Stats() blocked.Stats
}

// filter is what every kind has in memory.
type filter interface {
	probed
	io.ReaderFrom
	json.Unmarshaler
	encoding.BinaryUnmarshaler
	WriteFile(path string) error
	SetMetadata(pairs map[string]string) error
}

type mapped interface {
	probed
	io.Closer
	Verify() error
}

type options = []blocked.Option

type kind struct {
	name string
	// build returns a filter with room for capacity keys, which holds keys.
	build    func(capacity uint64, rate float64, keys [][]byte, opts ...blocked.Option) (filter, error)
	zero     func() filter
	readFile func(string, ...blocked.Option) (filter, error)
	read     func(io.Reader, ...blocked.Option) (filter, error)
	// open and view are nil for a kind that cannot be mapped.
	open func(string, ...blocked.Option) (mapped, error)
	view func([]byte, ...blocked.Option) (mapped, error)
}

// static reports whether the kind is built from all its keys at once, and so has no capacity.
func (k kind) static() bool { return k.name == "fuse" || k.name == "ribbon" }

var kinds = []kind{
	{
		"blocked", filling(blocked.New), func() filter { return new(blocked.Filter) },
		loader(blocked.ReadFile), loader(blocked.Read), mapper(blocked.Open), mapper(blocked.View),
	},
	{
		// It starts small, so that it has several stages.
		"scalable", filling(func(capacity uint64, rate float64, opts ...blocked.Option) (*scalable.Filter, error) {
			if capacity < 1<<40 {
				capacity /= 20
			}
			return scalable.New(capacity, rate, opts...)
		}), func() filter { return new(scalable.Filter) },
		loader(scalable.ReadFile), loader(scalable.Read), nil, nil,
	},
	{
		"window", filling(newWindow), func() filter {
			f, _ := newWindow(0, 0.5)
			return f
		},
		loader(window.ReadFile, stoppedClock), loader(window.Read, stoppedClock), nil, nil,
	},
	{
		"counting", filling(counting.New), func() filter { return new(counting.Filter) },
		loader(counting.ReadFile), loader(counting.Read), mapper(counting.Open), mapper(counting.View),
	},
	{
		"fuse", func(_ uint64, rate float64, keys [][]byte, opts ...blocked.Option) (filter, error) {
			return fuse.Build(keys, rate, opts...)
		}, func() filter { return new(fuse.Filter) },
		loader(fuse.ReadFile), loader(fuse.Read), mapper(fuse.Open), mapper(fuse.View),
	},
	{
		"cuckoo", filling(cuckoo.New), func() filter { return new(cuckoo.Filter) },
		loader(cuckoo.ReadFile), loader(cuckoo.Read), mapper(cuckoo.Open), mapper(cuckoo.View),
	},
	{
		"quotient", filling(quotient.New), func() filter { return new(quotient.Filter) },
		loader(quotient.ReadFile), loader(quotient.Read), mapper(quotient.Open), mapper(quotient.View),
	},
	{
		"ribbon", func(_ uint64, rate float64, keys [][]byte, opts ...blocked.Option) (filter, error) {
			return ribbon.Build(keys, rate, opts...)
		}, func() filter { return new(ribbon.Filter) },
		loader(ribbon.ReadFile), loader(ribbon.Read), mapper(ribbon.Open), mapper(ribbon.View),
	},
}

// types is the kinds, and the other types that can be saved and loaded, which have no golden files of their own.
var types = slices.Concat(kinds, []kind{
	{
		"concurrent", filling(blocked.NewConcurrent), func() filter { return new(blocked.Concurrent) },
		loader(blocked.ReadFile), loader(blocked.Read), nil, nil,
	},
	{
		"scalable concurrent", filling(scalable.NewConcurrent), func() filter { return new(scalable.Concurrent) },
		loader(scalable.ReadFile), loader(scalable.Read), nil, nil,
	},
	{
		// It starts small, so that many keys give it several parts.
		"growing", filling(func(capacity uint64, rate float64, opts ...blocked.Option) (*window.Growing, error) {
			if capacity < 1<<40 {
				capacity /= 20
			}
			return newGrowing(capacity, rate, opts...)
		}), func() filter { return testkit.Must(newGrowing(0, 0.5)) },
		loader(window.ReadGrowingFile, stoppedClock), loader(window.ReadGrowing, stoppedClock), nil, nil,
	},
})

var stoppedClock = window.WithClock(func() time.Time { return time.Unix(1_700_000_000, 5) })

func newWindow(capacity uint64, rate float64, opts ...blocked.Option) (*window.Filter, error) {
	return window.New(capacity, rate, time.Hour, append(opts, stoppedClock)...)
}

func newGrowing(capacity uint64, rate float64, opts ...blocked.Option) (*window.Growing, error) {
	return window.NewGrowing(capacity, rate, time.Hour, append(opts, stoppedClock)...)
}

func filling[F filter](create func(uint64, float64, ...blocked.Option) (F, error)) func(uint64, float64, [][]byte, ...blocked.Option) (filter, error) {
	return func(capacity uint64, rate float64, keys [][]byte, opts ...blocked.Option) (filter, error) {
		f, err := create(capacity, rate, opts...)
		if err != nil {
			return nil, err
		}
		return f, addBatch(f, keys)
	}
}

// addBatch adds keys by whichever method the kind has. It does nothing to a kind that cannot change.
func addBatch(f filter, keys [][]byte) (err error) {
	switch f := f.(type) {
	case interface{ AddBatch([][]byte) }:
		f.AddBatch(keys)
	case interface{ TryAddBatch([][]byte) (int, error) }:
		_, err = f.TryAddBatch(keys)
	}
	return err
}

func loader[From any, F filter](load func(From, ...blocked.Option) (F, error), always ...blocked.Option) func(From, ...blocked.Option) (filter, error) {
	return func(from From, opts ...blocked.Option) (filter, error) { return load(from, append(opts, always...)...) }
}

func mapper[From any, M mapped](open func(From, ...blocked.Option) (M, error)) func(From, ...blocked.Option) (mapped, error) {
	return func(from From, opts ...blocked.Option) (mapped, error) { return open(from, opts...) }
}

func eachKind(t *testing.T, test func(*testing.T, kind)) {
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) { test(t, k) })
	}
}

func eachType(t *testing.T, test func(*testing.T, kind)) {
	for _, k := range types {
		t.Run(k.name, func(t *testing.T) { test(t, k) })
	}
}

func saved(f io.WriterTo) []byte {
	var out bytes.Buffer
	testkit.Must(f.WriteTo(&out))
	return out.Bytes()
}

func hits(f probed, keys [][]byte) int { return f.ContainsBatch(keys, make([]bool, len(keys))) }
