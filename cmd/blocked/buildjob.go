package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/keylist"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/internal/tally"
)

// buildJob turns lists into a filter. With a capacity it fills the filter as it reads.
// Without one it spools the hashes, counts them, and fills the filter in a second pass.
type buildJob struct {
	*buildFlags
	sized       bool
	inputs      *inputs
	listOptions keylist.Options
	options     []blocked.Option
	pairs       map[string]string
	progress    *progress

	foldsCase bool
	hasher    keyhash.Hasher
	counter   tally.Counter
	spool     tally.Spool
	pending   []uint64

	summary keylist.Summary
	filter  *blocked.Filter
	stats   blocked.Stats
}

func (j *buildJob) build(ctx context.Context) (err error) {
	j.listOptions.Start = j.start
	hash := func(batch *keylist.Batch, hashes *[]uint64) {
		*hashes = resized(*hashes, len(batch.Keys))
		j.hasher.Fill(*hashes, &keyhash.Keys{Bytes: batch.Keys}, 0)
	}
	keep := func(_ *keylist.Batch, hashes *[]uint64) error {
		if j.counter.Add(*hashes); !j.sized {
			return j.spool.Add(*hashes)
		}
		if j.counter.Exact() && j.counter.Distinct() > uint64(j.capacity) {
			return j.overCapacity(fmt.Sprint("at least ", j.counter.Distinct()))
		}
		j.add(*hashes)
		return nil
	}
	if j.summary, err = keylist.Scan(ctx, j.inputs.sources, j.listOptions, hash, keep); err != nil {
		return err
	}
	if j.summary.Keys == 0 {
		return errors.New("the input has no keys; skipped: " + cmp.Or(describeSkips(j.summary.Skipped, true), "nothing"))
	}

	if j.sized {
		if j.finish(); j.overfull() {
			return j.overCapacity(fmt.Sprint("about ", j.stats.Count))
		}
	} else if err = j.fillFromSpool(ctx, j.counter.AtMost()); err == nil && j.overfull() {
		// Only keys that were chosen to fool the estimate get here.
		err = j.fillFromSpool(ctx, j.counter.Total())
	}
	if err != nil {
		return err
	}
	keyFormat{Format: j.summary.Format.Keys(), digestLen: j.summary.DigestLen}.record(j.pairs)
	return j.filter.SetMetadata(j.pairs)
}

// start is called once the format is known, since the hashing depends on it.
func (j *buildJob) start(format keylist.Format) error {
	// Digests are read in either case already, and folding their bytes would merge different ones.
	if j.foldsCase = format == keylist.Domains || j.ignoreCase && format != keylist.Hashes; j.foldsCase {
		j.options = append(j.options, blocked.WithIgnoreCase())
	}
	values, err := option.Parse(j.options, option.Hashing)
	if err != nil {
		return err
	}
	if j.hasher = keyhash.New(&values); j.sized {
		return j.allocate(uint64(j.capacity))
	}
	return nil
}

func (j *buildJob) allocate(capacity uint64) error {
	plan, err := choosePlan(capacity, float64(j.rate), j.blocksPerKey)
	if err == nil {
		j.filter, err = blocked.NewFromPlan(plan, j.options...)
	}
	return err
}

func (j *buildJob) fillFromSpool(ctx context.Context, capacity uint64) error {
	if err := j.allocate(capacity); err != nil {
		return err
	}
	var added atomic.Uint64
	total := j.counter.Total()
	j.progress.show(func() string { return fmt.Sprintf("filling: %d%%", 100*added.Load()/total) })
	err := j.spool.Replay(func(hashes []uint64) error {
		j.filter.AddHashBatchParallel(hashes)
		added.Add(uint64(len(hashes)))
		return ctx.Err()
	})
	j.finish()
	return err
}

// add fills the filter while the lists are read. One core keeps up with a few that parse; more need help.
func (j *buildJob) add(hashes []uint64) {
	if runtime.GOMAXPROCS(0) <= 4 {
		j.filter.AddHashBatch(hashes)
	} else if j.pending = append(j.pending, hashes...); len(j.pending) >= tally.SpoolChunk {
		j.filter.AddHashBatchParallel(j.pending)
		j.pending = j.pending[:0]
	}
}

func (j *buildJob) finish() {
	j.filter.AddHashBatchParallel(j.pending)
	j.stats = j.filter.Stats()
}

// overfull reports whether the filter got more distinct keys than its capacity. Where they
// are too many to count exactly, the filter's own bits decide.
func (j *buildJob) overfull() bool {
	return !j.counter.Exact() && j.counter.Total() > j.stats.Capacity && missesItsRate(j.stats)
}

// missesItsRate reports whether a filter is too full to keep its promise.
func missesItsRate(s blocked.Stats) bool {
	return s.OverCapacity || s.Count > s.Capacity && s.Rate > s.TargetRate
}

func (j *buildJob) overCapacity(distinct string) error {
	return fmt.Errorf("the input has %s distinct keys, more than --capacity %d; raise it or leave it out", distinct, uint64(j.capacity))
}
