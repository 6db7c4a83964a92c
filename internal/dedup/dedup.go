// Package dedup prints each line of some lists the first time it is seen.
package dedup

import (
	"cmp"
	"context"
	"io"
	"math/bits"
	"time"

	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/keylist"
	"github.com/blocked/blocked/internal/mem"
)

// Run writes the lines that are new to out, and records them in seen.
func Run(ctx context.Context, lists *keylist.Lists, seen *Seen, out io.Writer) (keylist.Summary, error) {
	return keylist.Scan(lists,
		func(batch *keylist.Batch, c *candidates) { c.collect(&seen.hasher, batch) },
		func(batch *keylist.Batch, c *candidates) error { return c.print(ctx, out, batch, seen) })
}

// candidates is the lines of one batch that repeat no earlier line of it, and buffers that the next batch reuses.
type candidates struct {
	hashes []uint64 // of those that have a key
	lines  []int32  // the index of each in the batch, or its complement if it has no key

	slots []int32 // a set of hashes by linear probing: an index into hashes, plus 1
	found []bool
	text  []byte
	ends  []int // for each hash to record, how much of text must be written first
}

func (c *candidates) collect(hasher *keyhash.Hasher, batch *keylist.Batch) {
	all := batch.Hashes(hasher, c.hashes)
	c.hashes, c.lines, c.slots = all[:0], c.lines[:0], mem.Resized(c.slots, 4<<bits.Len(uint(len(all))))
	clear(c.slots)
	mask, key := uint64(len(c.slots)-1), 0
	for line := range batch.Lines {
		if batch.Lines[line].End == key {
			c.lines = append(c.lines, ^int32(line))
			continue
		}
		hash := all[key]
		key++
		at := hash & mask
		for c.slots[at] != 0 && c.hashes[c.slots[at]-1] != hash {
			at = (at + 1) & mask
		}
		if c.slots[at] == 0 {
			c.hashes, c.lines = append(c.hashes, hash), append(c.lines, int32(line))
			c.slots[at] = int32(len(c.hashes))
		}
	}
}

// print writes the new lines and those without a key, and only then records them.
func (c *candidates) print(ctx context.Context, out io.Writer, batch *keylist.Batch, seen *Seen) error {
	c.found, c.ends, c.text = mem.Resized(c.found, len(c.hashes)), c.ends[:0], c.text[:0]
	seen.filter.ContainsHashBatch(c.hashes, c.found)
	record, key := c.hashes[:0], 0
	for _, line := range c.lines {
		if line < 0 {
			c.text = batch.AppendLine(c.text, batch.Lines[^line].Text)
			continue
		}
		if !c.found[key] {
			c.text = batch.AppendLine(c.text, batch.Lines[line].Text)
		}
		if !c.found[key] || seen.forgets {
			record, c.ends = append(record, c.hashes[key]), append(c.ends, len(c.text))
		}
		key++
	}
	written, err := writeUnlessStuck(ctx, out, c.text)
	for len(record) > 0 && c.ends[len(record)-1] > written {
		record = record[:len(record)-1]
	}
	return cmp.Or(seen.record(record), err)
}

// writeUnlessStuck gives up soon after ctx ends, since a pipe that nobody reads would hold it for ever.
func writeUnlessStuck(ctx context.Context, w io.Writer, text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	var (
		n    int
		err  error
		done = make(chan struct{})
	)
	go func() {
		n, err = w.Write(text)
		close(done)
	}()
	select {
	case <-done:
	case <-ctx.Done():
		select {
		case <-done:
		case <-time.After(time.Second):
			return 0, ctx.Err()
		}
	}
	return n, err
}
