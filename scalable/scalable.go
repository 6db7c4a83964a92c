// Package scalable is a Bloom filter that needs no capacity, after Almeida, Baquero, Preguiça and Hutchison.
//
// It is a series of blocked filters, its stages. When the newest is full, a larger one follows. Each stage gets an eighth
// of the false-positive rate that the earlier ones left, so the total stays below the target however far it grows.
// A key that is there already uses no room. Growing can fail, so keys go in by TryAdd.
package scalable

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/compose"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/internal/stripe"
)

// Filter is a scalable filter. Any number of goroutines may probe it at once, but an add must not overlap with any other call.
// The zero Filter is good only as the receiver of [Filter.ReadFrom] or [Filter.UnmarshalBinary].
type Filter struct {
	core
}

// Concurrent is a [Filter] that any number of goroutines may add to, probe and save at once.
// Probes take no lock. Of all callers who TryTestAndAdd one key, at most one is told that it is new.
type Concurrent struct {
	core
}

type core struct {
	base     container.Base
	maxBytes uint64       // 0 for no cap
	locks    stripe.Locks // nil unless goroutines add at once
	growth   *growth
}

type growth struct {
	current atomic.Pointer[series]
	sync.Mutex
	full error // why no stage will ever follow
}

// WithMaxBytes caps the memory of a filter's stages. An add that needs more gets [blocked.ErrFull].
// The cap is saved with the filter. Given to a loader, it replaces the saved one. 0 means no cap.
func WithMaxBytes(n uint64) blocked.Option {
	return option.New(option.MaxBytes, func(v *option.Values) { v.MaxBytes = n })
}

// New returns an empty filter whose false-positive rate stays at most rate. Its first stage holds capacity keys,
// or 256 if that is more. Each further stage slows the probes, so a good guess pays.
func New(capacity uint64, rate float64, opts ...blocked.Option) (*Filter, error) {
	base, v, err := container.NewBase(capacity, rate, opts, option.MaxBytes)
	if err != nil {
		return nil, err
	}
	f := &Filter{core{base: base, maxBytes: v.MaxBytes, growth: new(growth)}}
	plan, err := planStage(max(capacity, minStage), rate)
	switch {
	case err != nil:
		return nil, err
	case f.maxBytes > 0 && plan.Bytes() > f.maxBytes:
		return nil, fmt.Errorf("%w: the first stage takes %d bytes, and the cap is %d", blocked.ErrInvalid, plan.Bytes(), f.maxBytes)
	}
	if err := f.addStage(nil, plan); err != nil {
		return nil, err
	}
	return f, nil
}

// NewConcurrent is [New] for a filter that is safe for goroutines.
func NewConcurrent(capacity uint64, rate float64, opts ...blocked.Option) (*Concurrent, error) {
	f, err := New(capacity, rate, opts...)
	if err != nil {
		return nil, err
	}
	return f.ToConcurrent(), nil
}

// ToConcurrent moves f's keys, without a copy, into a filter that is safe for goroutines. It leaves f as the zero Filter.
func (f *Filter) ToConcurrent() *Concurrent {
	stages := f.series().stages
	for i, stage := range stages {
		stages[i] = stage.Share()
	}
	c := &Concurrent{f.core}
	c.base.Metadata = container.ShareMetadata(f.Metadata())
	c.locks, *f = make(stripe.Locks, stripe.Max), Filter{}
	return c
}

// Clear removes every key, and every stage but the first.
func (f *Filter) Clear() {
	stages := f.series().stages
	first := stages[len(stages)-1]
	first.Plain.Clear()
	f.growth = new(growth)
	f.growth.current.Store(newSeries([]compose.Part{first}, room(first.Plan())))
}

// Stats reads the whole filter, and reports its state. Parts counts the stages, and Capacity is what they hold before the next.
func (f *core) Stats() blocked.Stats {
	all, each := compose.Stats(f.series().stages)
	// Adds are counted, so a stage is overfull only if two writers have each filled it, one of them through a journal.
	all.TargetRate, all.OverCapacity = f.base.Rate, all.OverCapacity && all.Rate > f.base.Rate
	for _, stage := range each {
		all.Capacity += stage.Capacity
		all.Count += stage.Count
	}
	return all
}

func (f *core) series() *series {
	f.base.Live()
	return f.growth.current.Load()
}

func (f *core) contains(hash uint64) bool { return compose.Contains(f.series().stages, hash) }

func (f *core) containsKeys(keys *keyhash.Keys, found []bool) int {
	return compose.ContainsKeys(f.series().stages, &f.base.Hasher, keys, found)
}
