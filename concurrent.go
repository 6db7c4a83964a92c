package blocked

import (
	"io"

	"github.com/blocked/blocked/internal/answers"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keyhash"
)

// Concurrent is a [Filter] that any number of goroutines may add to, probe and save at once.
//
// Probes take no lock, and are as fast as a Filter's. A key whose add has returned is found
// by every later probe. Of all callers who TestAndAdd one key, at most one is told that it is new.
type Concurrent struct {
	core
	regions
}

// NewConcurrent is [New] for a filter that is safe for goroutines.
func NewConcurrent(capacity uint64, rate float64, opts ...Option) (*Concurrent, error) {
	f, err := New(capacity, rate, opts...)
	if err != nil {
		return nil, err
	}
	return f.ToConcurrent(), nil
}

// ToConcurrent moves f's keys, without a copy, into a filter that is safe for goroutines.
// It leaves f as the zero Filter. With [ReadFile], it loads a saved filter as a concurrent one.
func (f *Filter) ToConcurrent() *Concurrent {
	c := &Concurrent{f.core, newRegions(f.live().blocks)}
	c.shared, c.metadata = true, container.ShareMetadata(f.Metadata())
	*f = Filter{}
	return c
}

func (c *Concurrent) source() *core {
	if c == nil {
		return nil
	}
	return &c.core
}

// Add is [Filter.Add].
func (c *Concurrent) Add(key []byte) { c.AddHash(c.hasher.Bytes(key)) }

// AddString is [Filter.AddString].
func (c *Concurrent) AddString(key string) { c.AddHash(c.hasher.String(key)) }

// AddUint64 is [Filter.AddUint64].
func (c *Concurrent) AddUint64(key uint64) { c.AddHash(c.hasher.Uint64(key)) }

// AddHash is [Filter.AddHash].
func (c *Concurrent) AddHash(hash uint64) {
	// A needless write would take the block out of the other cores' caches.
	if !c.contains(hash) {
		c.addLocked(hash)
	}
}

// AddBatch is [Filter.AddBatch].
func (c *Concurrent) AddBatch(keys [][]byte) { c.addShared(&keyhash.Keys{Bytes: keys}, nil) }

// AddStringBatch is [Filter.AddStringBatch].
func (c *Concurrent) AddStringBatch(keys []string) { c.addShared(&keyhash.Keys{Strings: keys}, nil) }

// AddUint64Batch is [Filter.AddUint64Batch].
func (c *Concurrent) AddUint64Batch(keys []uint64) { c.addShared(&keyhash.Keys{Uint64s: keys}, nil) }

// AddHashBatch is [Filter.AddHashBatch].
func (c *Concurrent) AddHashBatch(hashes []uint64) { c.addShared(&keyhash.Keys{Hashes: hashes}, nil) }

// TestAndAdd is [Filter.TestAndAdd].
func (c *Concurrent) TestAndAdd(key []byte) bool { return c.TestAndAddHash(c.hasher.Bytes(key)) }

// TestAndAddString is [Filter.TestAndAddString].
func (c *Concurrent) TestAndAddString(key string) bool { return c.TestAndAddHash(c.hasher.String(key)) }

// TestAndAddUint64 is [Filter.TestAndAddUint64].
func (c *Concurrent) TestAndAddUint64(key uint64) bool { return c.TestAndAddHash(c.hasher.Uint64(key)) }

// TestAndAddHash is [Filter.TestAndAddHash].
func (c *Concurrent) TestAndAddHash(hash uint64) bool {
	return c.contains(hash) || c.testAndAddLocked(hash)
}

// TestAndAddBatch is [Filter.TestAndAddBatch].
func (c *Concurrent) TestAndAddBatch(keys [][]byte, found []bool) int {
	return c.testAndAddKeys(&keyhash.Keys{Bytes: keys}, found)
}

// TestAndAddStringBatch is [Filter.TestAndAddStringBatch].
func (c *Concurrent) TestAndAddStringBatch(keys []string, found []bool) int {
	return c.testAndAddKeys(&keyhash.Keys{Strings: keys}, found)
}

// TestAndAddUint64Batch is [Filter.TestAndAddUint64Batch].
func (c *Concurrent) TestAndAddUint64Batch(keys []uint64, found []bool) int {
	return c.testAndAddKeys(&keyhash.Keys{Uint64s: keys}, found)
}

// TestAndAddHashBatch is [Filter.TestAndAddHashBatch].
func (c *Concurrent) TestAndAddHashBatch(hashes []uint64, found []bool) int {
	return c.testAndAddKeys(&keyhash.Keys{Hashes: hashes}, found)
}

func (c *Concurrent) testAndAddKeys(keys *keyhash.Keys, found []bool) int {
	found = keys.Answers(found)
	c.addShared(keys, found)
	return answers.Count(found)
}

// Union is [Filter.Union].
func (c *Concurrent) Union(other Source) error {
	g, err := c.operand(other)
	if err == nil {
		g.eachRun(func(at int, run []byte) { c.eachLocked(at, run, orShared) })
	}
	return err
}

// Intersect is [Filter.Intersect]. A key that is added meanwhile may be removed.
func (c *Concurrent) Intersect(other Source) error {
	g, err := c.operand(other)
	if err == nil {
		g.eachRun(func(at int, run []byte) { c.eachLocked(at, run, andShared) })
	}
	return err
}

// Clear is [Filter.Clear]. A key that is added meanwhile may be removed too.
func (c *Concurrent) Clear() {
	for at := 0; at < len(c.live().data); at += runBytes {
		c.eachLocked(at, c.data[at:][:min(runBytes, len(c.data)-at)], clearShared)
	}
}

// WriteTo is [Filter.WriteTo]. Adds go on meanwhile; what it writes is a valid
// filter, and holds every key whose add returned before the call.
func (c *Concurrent) WriteTo(w io.Writer) (int64, error) {
	return container.WriteFunc(w, c.header(), func(w io.Writer) (err error) {
		c.eachRun(func(_ int, run []byte) {
			if err == nil {
				_, err = w.Write(run)
			}
		})
		return err
	})
}
