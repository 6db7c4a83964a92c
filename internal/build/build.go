// Package build makes filters from lists, and from other filters.
//
// A line goes one way: package keylist reads it and detects its syntax, package keytext makes it a key,
// Run hashes the key, and the maker of the chosen kind puts the hash in a filter.
package build

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"strings"
	"sync/atomic"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/keylist"
	"github.com/blocked/blocked/internal/keytext"
	"github.com/blocked/blocked/internal/saved"
)

// Shape is the kind and size of a filter.
type Shape struct {
	Kind string
	Rate float64
	// Capacity counts only if Sized is set. Otherwise the distinct keys are counted.
	Capacity uint64
	Sized    bool
	// BlocksPerKey is 0 for the automatic choice.
	BlocksPerKey int
}

// Config says what to build.
type Config struct {
	Shape
	Secret     blocked.Option
	Seed       uint64
	IgnoreCase bool
	Metadata   map[string]string
	TempDir    string
}

// Filter is a filter that has been built.
type Filter interface {
	io.WriterTo
	SetMetadata(pairs map[string]string) error
	Stats() blocked.Stats
}

// Made is a filter with its statistics, which take a pass over all of it.
type Made struct {
	Filter   Filter
	Stats    blocked.Stats
	Distinct uint64
	Exact    bool // Distinct is no estimate
}

// Result is what Run has read and made.
type Result struct {
	Made
	Read      keylist.Summary
	FoldsCase bool
	// RibbonBytes is the size of a ribbon filter of the same list, if that is worth telling, and else 0.
	RibbonBytes uint64
}

// Progress may be read while Run works. Total is 0 while the lists are read, and Filled may stay 0.
type Progress struct {
	Filled, Total atomic.Uint64
}

// Run builds a filter of the lists' keys.
func Run(ctx context.Context, lists *keylist.Lists, c Config, progress *Progress) (r Result, err error) {
	// Digests are read in either case already, and folding their bytes would merge different ones.
	keys := lists.KeyFormat().Type
	r.FoldsCase = keys == keytext.Domain || c.IgnoreCase && keys != keytext.Digest
	hashing, hasher, err := saved.Hashing(c.Secret, c.Seed, r.FoldsCase)
	if err != nil {
		return r, err
	}
	m, err := newMaker(order{c.Shape, hashing, c.TempDir, progress})
	if err != nil {
		return r, err
	}
	defer m.close()

	r.Read, err = scanHashes(lists, &hasher, m.add)
	if err != nil {
		return r, err
	}
	if r.Read.Keys == 0 {
		return r, noKeys(&r.Read)
	}
	progress.Total.Store(r.Read.Keys)
	r.Made, err = m.finish(ctx)
	if err != nil {
		return r, err
	}
	r.RibbonBytes = c.ribbonInstead(&r.Made)
	metadata := map[string]string{}
	maps.Copy(metadata, c.Metadata)
	r.Read.KeyFormat.Record(metadata)
	return r, r.Filter.SetMetadata(metadata)
}

func noKeys(read *keylist.Summary) error {
	problem := "the input has no keys; skipped: " + cmp.Or(read.DescribeSkips(true), "nothing")
	return errors.New(strings.Join(append([]string{problem}, read.Warnings...), "; "))
}

// scanHashes hashes the lists' keys on every core, and calls use with the hashes in order.
func scanHashes(lists *keylist.Lists, hasher *keyhash.Hasher, use func(hashes []uint64) error) (keylist.Summary, error) {
	return keylist.Scan(lists,
		func(batch *keylist.Batch, hashes *[]uint64) { *hashes = batch.Hashes(hasher, *hashes) },
		func(_ *keylist.Batch, hashes *[]uint64) error { return use(*hashes) })
}
