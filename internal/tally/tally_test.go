package tally

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

func TestCounter(t *testing.T) {
	for _, n := range []int{0, 1, 513, ExactLimit, ExactLimit + 1, ExactLimit + ExactLimit/5, 3 * ExactLimit} {
		if testing.Short() && n > ExactLimit+1 {
			continue
		}
		hashes := testkit.Hashes(uint64(n), n)
		if n > 0 {
			hashes[0] = 0
		}
		var c Counter
		c.Add(hashes)
		c.Add(hashes)
		most := uint64(n)
		if n > ExactLimit {
			most += most / 45 // the margin, and five standard errors
		}
		if got := c.AtMost(); got < uint64(n) || got > most || c.Total() != 2*uint64(n) || c.Exact() != (n <= ExactLimit) {
			t.Errorf("%d hashes, twice: at most %d, of %d", n, got, c.Total())
		}
	}
}

func TestSpool(t *testing.T) {
	for _, n := range []int{0, 5, SpoolChunk, 2*SpoolChunk + 3} {
		s, hashes := Spool{TempFile: TempFile{Dir: t.TempDir()}}, testkit.Hashes(1, n)
		for part := range slices.Chunk(hashes, 100_003) {
			if err := s.Add(part); err != nil {
				t.Fatal(err)
			}
		}
		for range 2 {
			var got []uint64
			if err := s.Replay(func(part []uint64) error { got = append(got, part...); return nil }); err != nil || !slices.Equal(got, hashes) {
				t.Errorf("%d hashes: got %d back, and %v", n, len(got), err)
			}
		}
		s.Close()
		if len(testkit.Must(os.ReadDir(s.Dir))) > 0 {
			t.Error("a file is left")
		}
	}
}

func TestBucketsFindTheDistinctHashes(t *testing.T) {
	// Bucket 0 spills, and outgrows its first set. Bucket 1 has no repeat.
	crowd := testkit.Hashes(1, 70*pageLen)
	for i := range crowd {
		crowd[i] >>= BucketBits
	}
	for i := range 2 * pageLen {
		crowd[i] |= 1 << (64 - BucketBits)
	}
	spread := append(testkit.Hashes(2, 5000), 0)
	b := Buckets{TempFile: TempFile{Dir: t.TempDir()}}
	defer b.Close()
	if err := errors.Join(b.Add(crowd), b.Add(spread), b.Add(crowd[2*pageLen:]), b.Add(crowd[2*pageLen:]), b.Add(crowd[2*pageLen:]), b.Add([]uint64{0, spread[0]})); err != nil {
		t.Fatal(err)
	}
	_, count, err := b.Count()
	var (
		got     []uint64
		scratch Scratch
	)
	for i := range BucketCount {
		err = errors.Join(err, b.Distinct(i, &scratch, func(hashes []uint64) error {
			got = append(got, hashes...)
			return nil
		}))
	}
	want := slices.Concat(crowd, spread)
	slices.SortStableFunc(want, func(a, b uint64) int { return cmp.Compare(a>>(64-BucketBits), b>>(64-BucketBits)) })
	if err != nil || b.length == 0 || count != uint64(len(want)) || !slices.Equal(got, want) {
		t.Errorf("%d counted and %d given, of %d: %v", count, len(got), len(want), err)
	}
}
