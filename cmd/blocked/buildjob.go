package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/keylist"
	"github.com/blocked/blocked/internal/option"
)

// buildJob reads lists, and gives the hashes of their keys to a maker.
type buildJob struct {
	*buildFlags
	sized       bool
	inputs      *inputs
	listOptions keylist.Options
	options     []blocked.Option
	pairs       map[string]string
	progress    *progress
	newMaker    func(*buildJob) (maker, error)

	foldsCase bool
	hasher    keyhash.Hasher
	maker     maker

	summary keylist.Summary
	made
}

func (j *buildJob) build(ctx context.Context) (err error) {
	defer func() {
		if j.maker != nil {
			j.maker.close()
		}
	}()
	j.listOptions.Start = j.start
	hash := func(batch *keylist.Batch, hashes *[]uint64) {
		*hashes = resized(*hashes, len(batch.Keys))
		j.hasher.Fill(*hashes, &keyhash.Keys{Bytes: batch.Keys}, 0)
	}
	keep := func(_ *keylist.Batch, hashes *[]uint64) error { return j.maker.add(*hashes) }
	j.summary, err = keylist.Scan(ctx, j.inputs.sources, j.listOptions, hash, keep)
	if err != nil {
		return err
	}
	if j.summary.Keys == 0 {
		return errors.New("the input has no keys; skipped: " + cmp.Or(describeSkips(j.summary.Skipped, true), "nothing"))
	}
	j.progress.show(func() string { return "filling" })
	j.made, err = j.maker.finish(ctx)
	if err != nil {
		return err
	}
	keyFormat{Format: j.summary.Format.Keys(), digestLen: j.summary.DigestLen}.record(j.pairs)
	return j.filter.SetMetadata(j.pairs)
}

// start is called once the format is known, since the hashing depends on it.
func (j *buildJob) start(format keylist.Format) error {
	// Digests are read in either case already, and folding their bytes would merge different ones.
	j.foldsCase = format == keylist.Domains || j.ignoreCase && format != keylist.Hashes
	if j.foldsCase {
		j.options = append(j.options, blocked.WithIgnoreCase())
	}
	values, err := option.Parse(j.options, option.Hashing)
	if err != nil {
		return err
	}
	j.hasher = keyhash.New(&values)
	j.maker, err = j.newMaker(j)
	return err
}

func (j *buildJob) overCapacity(distinct string) error {
	return fmt.Errorf("the input has %s distinct keys, more than --capacity %d; raise it or leave it out", distinct, uint64(j.capacity))
}
