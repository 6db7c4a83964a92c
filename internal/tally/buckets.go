package tally

import (
	"slices"

	"github.com/blocked/blocked/internal/cores"
)

const (
	// BucketBits is how many of a hash's top bits choose its bucket.
	BucketBits = 10
	// BucketCount is the number of buckets.
	BucketCount = 1 << BucketBits
	// pageLen is how many hashes of a bucket go to the file at a time. All buckets' pages take 64 MiB.
	pageLen = 8192
	// Below this many hashes in all, a bucket that repeats have filled grows instead. That takes up to 32 MiB.
	spillFrom = 1 << 20
)

// Buckets sorts hashes by their top bits, in a temporary file once there are many.
// One bucket is small enough to lose its repeats in memory, so the distinct hashes are found exactly.
type Buckets struct {
	TempFile
	held     [BucketCount][]uint64
	pages    [BucketCount][]int64 // where in the file
	total    uint64
	distinct [BucketCount]uint64 // set by Count
}

// Add keeps the hashes.
func (b *Buckets) Add(hashes []uint64) error {
	b.total += uint64(len(hashes))
	for _, hash := range hashes {
		i := hash >> (64 - BucketBits)
		if len(b.held[i]) == cap(b.held[i]) {
			if err := b.makeRoom(i); err != nil {
				return err
			}
		}
		b.held[i] = append(b.held[i], hash)
	}
	return nil
}

func (b *Buckets) makeRoom(i uint64) error {
	held, at := b.held[i], b.length
	if len(held) < pageLen || b.total < spillFrom {
		b.held[i] = append(make([]uint64, 0, max(2, 4*len(held))), held...)
		return nil
	}
	if err := b.append(held); err != nil {
		return err
	}
	for ; at < b.length; at += pageLen {
		b.pages[i] = append(b.pages[i], at)
	}
	b.held[i] = held[:0]
	return nil
}

// Count returns the number of distinct hashes in each bucket, and in all. It uses every core.
func (b *Buckets) Count() (each []uint64, all uint64, err error) {
	clear(b.distinct[:])
	err = cores.Each(BucketCount, func(s *Scratch, i int) error {
		var n uint64
		err := b.Distinct(i, s, func(hashes []uint64) error {
			n += uint64(len(hashes))
			return nil
		})
		b.distinct[i] = n
		return err
	})
	for _, n := range b.distinct {
		all += n
	}
	return b.distinct[:], all, err
}

// Distinct calls use with the distinct hashes of bucket i, some at a time, in the order in which they came.
// Goroutines may call it at once, each with its own Scratch.
func (b *Buckets) Distinct(i int, s *Scratch, use func(hashes []uint64) error) error {
	total := uint64(len(b.pages[i]))*pageLen + uint64(len(b.held[i]))
	sift := func(page []uint64) []uint64 { return page }
	if b.distinct[i] != total { // or Count has found no repeat
		s.reset(int(min(total, 16*pageLen)))
		sift = s.keepNew
	}
	for _, at := range b.pages[i] {
		s.page = slices.Grow(s.page[:0], pageLen)[:pageLen]
		if err := b.read(s.page, at); err != nil {
			return err
		}
		if err := use(sift(s.page)); err != nil {
			return err
		}
	}
	s.page = append(s.page[:0], b.held[i]...)
	return use(sift(s.page))
}

// Close removes the file, and leaves b empty.
func (b *Buckets) Close() {
	b.close()
	*b = Buckets{TempFile: b.TempFile}
}

// Scratch is the memory in which one goroutine finds repeats.
type Scratch struct {
	page []uint64
	set
}
