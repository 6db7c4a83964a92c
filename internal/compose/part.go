// Package compose serves the kinds that are a series of the root package's filters.
package compose

import (
	"errors"
	"io"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
)

// Part is one of the root's filters inside a larger one: exactly one field is set. It is given only hashes.
// An interface would make every batch's buffers escape to the heap.
type Part struct {
	Plain  *blocked.Filter
	Shared *blocked.Concurrent
}

// whole has the methods that take no buffer.
type whole interface {
	io.WriterTo
	Plan() blocked.Plan
	Stats() blocked.Stats
}

func (p Part) whole() whole {
	if p.Plain != nil {
		return p.Plain
	}
	return p.Shared
}

// Plan returns the part's size.
func (p Part) Plan() blocked.Plan { return p.whole().Plan() }

// Share makes the part safe for goroutines.
func (p Part) Share() Part { return Part{Shared: p.Plain.ToConcurrent()} }

// Add adds a hash.
func (p Part) Add(hash uint64) {
	if p.Plain != nil {
		p.Plain.AddHash(hash)
	} else {
		p.Shared.AddHash(hash)
	}
}

// Contains reports whether any of the parts may contain the hash.
func Contains(parts []Part, hash uint64) bool {
	for _, p := range parts {
		if p.Plain != nil && p.Plain.ContainsHash(hash) || p.Plain == nil && p.Shared.ContainsHash(hash) {
			return true
		}
	}
	return false
}

// Stats returns the state of each part, and of all together. The caller settles Capacity, Count and TargetRate.
func Stats(parts []Part) (all blocked.Stats, each []blocked.Stats) {
	all.Parts = len(parts)
	for _, p := range parts {
		s := p.whole().Stats()
		each = append(each, s)
		all.Bytes += s.Bytes
		all.Fill += s.Fill * float64(s.Bytes)
		all.Rate += s.Rate * (1 - all.Rate)
		all.OverCapacity, all.Saturated = all.OverCapacity || s.OverCapacity, all.Saturated || s.Saturated
		all.Skewed = all.Skewed || s.Skewed
	}
	all.Fill /= float64(all.Bytes)
	return all, each
}

// SavedSize returns the length of what Write writes.
func SavedSize(parts []Part) (size uint64) {
	for _, p := range parts {
		size += (&container.Header{PayloadLen: p.Plan().Bytes()}).FileSize()
	}
	return size
}

// Write writes each part as a container of its own.
func Write(w io.Writer, parts []Part) error {
	for _, p := range parts {
		if _, err := p.whole().WriteTo(w); err != nil {
			return err
		}
	}
	return nil
}

// Read reads n parts from a payload.
func Read(r *container.Reader, n int) ([]Part, error) {
	parts := make([]Part, n)
	for i := range parts {
		f, err := blocked.Read(r)
		switch {
		case errors.Is(err, blocked.ErrTruncated):
			return nil, io.ErrUnexpectedEOF // r reports it, with the length of the whole
		case errors.Is(err, blocked.ErrNotFilter), errors.Is(err, blocked.ErrKind), errors.Is(err, blocked.ErrSecret), errors.Is(err, blocked.ErrUnsupported):
			return nil, container.Corrupt("part %d: %v", i, err)
		case err != nil:
			return nil, err
		}
		// A filter grows by its parts' capacities, so a false one could ask for any amount of memory.
		if plan := f.Plan(); len(f.Metadata()) > 0 || plan.Capacity/plan.Bytes() > 1<<10 {
			return nil, container.Corrupt("part %d has metadata, or a capacity that it cannot hold", i)
		}
		parts[i].Plain = f
	}
	return parts, nil
}
