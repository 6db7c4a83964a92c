package fuse

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/testkit"
)

var widths = []float64{0.0039, 1.53e-5, 3e-10}

func build(rate float64, batches ...[]uint64) (*Filter, error) {
	b := testkit.Must(NewBuilder(rate))
	for _, hashes := range batches {
		b.AddHashBatch(hashes)
	}
	return b.Finish()
}

func hits(f *Filter, hashes []uint64) int {
	return f.ContainsHashBatch(hashes, make([]bool, len(hashes)))
}

func TestEverySizeBuilds(t *testing.T) {
	var builds, attempts uint64
	for n := 0; n < testkit.Scaled(200_000); n += 1 + n/30 {
		hashes, rate := testkit.Hashes(uint64(n), n), widths[builds%3]
		f := testkit.Must(build(rate, hashes, hashes[:n/2]))
		if s := f.Stats(); hits(f, hashes) != n || s.Count != uint64(n) || s.Rate > rate || s.FingerprintBits != 8<<(builds%3) {
			t.Fatalf("%d keys: one is absent, or %+v", n, s)
		}
		for attempt := uint64(0); ; attempt++ {
			attempts++
			if attempt*saltStep == f.shards[0].salt {
				break
			}
		}
		builds++
	}
	if attempts > 3*builds/2 {
		t.Errorf("%d attempts for %d builds", attempts, builds)
	}
	if hits(testkit.Must(build(0.5)), testkit.Hashes(1, 10_000)) != 0 {
		t.Error("a filter of no keys has one")
	}
}

func TestOrderRepeatsAndCoresChangeNoByte(t *testing.T) {
	hashes := append(testkit.Hashes(1, shardKeys+100), 0, math.MaxUint64)
	f := testkit.Must(build(0.0039, hashes))
	slices.Reverse(hashes)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	again := testkit.Must(build(0.0039, slices.Repeat(hashes[:3], 20_000), hashes))
	if len(f.shards) != 2 || hits(f, hashes) != len(hashes) || !bytes.Equal(testkit.Must(f.MarshalBinary()), testkit.Must(again.MarshalBinary())) {
		t.Error("a key is absent, or the bytes differ")
	}
}

// exactRate sums over every triple of slots, through the Walsh-Hadamard transform of each segment's values.
func exactRate(f *Filter) (rate float64) {
	for _, s := range f.shards {
		var first, second [256]float64
		for at := s.first; at < s.first+s.size(); at += s.segmentLen {
			var third [256]float64
			for _, value := range f.slots[at : at+s.segmentLen] {
				third[value] += 1 / float64(s.segmentLen)
			}
			for step := 1; step < 256; step *= 2 {
				for i := range third {
					if i&step == 0 {
						third[i], third[i+step] = third[i]+third[i+step], third[i]-third[i+step]
					}
				}
			}
			for i := range third {
				rate -= first[i] * second[i] * third[i] / 256 / float64(s.span/s.segmentLen)
			}
			first, second = second, third
		}
		rate++
	}
	return rate / 255 / float64(len(f.shards))
}

func TestSizeAndRateOfLargeFilters(t *testing.T) {
	for _, n := range []int{testkit.Scaled(10_000_000), shardKeys, 30_000} {
		hashes, absent := testkit.Hashes(2, n), testkit.Hashes(3, testkit.Scaled(5_000_000))
		f := testkit.Must(build(0.0039, hashes))
		s, planned := f.Stats(), testkit.Must(BytesFor(uint64(n), 0.0039))
		t.Logf("%d keys: %.3f bits each, exact rate %.7f, in Stats %.7f", n, 8*float64(s.Bytes)/float64(n), exactRate(f), s.Rate)
		if hits(f, hashes) != n || exactRate(f) > 0.0039 || n > shardKeys && 8*float64(s.Bytes) > 9.2*float64(n) || math.Abs(float64(planned)/float64(s.Bytes)-1) > 0.02 {
			t.Errorf("%d keys: one is absent, or the size or the rate is too high", n)
		}
		testkit.CheckRate(t, uint64(hits(f, absent)), uint64(len(absent)), 0.0039)
	}
}

func TestBuilderHashesAsItsFilterDoes(t *testing.T) {
	b := testkit.Must(NewBuilder(1e-9, blocked.WithSecret([16]byte{1}), blocked.WithIgnoreCase()))
	b.AddHashBatch([]uint64{b.Hash([]byte("A")), b.HashString("B")})
	if f := testkit.Must(b.Finish()); !f.ContainsString("a") || !f.ContainsString("b") {
		t.Error("a key is absent")
	}
}

func TestRetriesEnd(t *testing.T) {
	hashes, s := testkit.Hashes(1, 100), shardFor(20)
	err := new(peeler).solve(new(core), &s, 100, func(use func([]uint64) error) error { return use(hashes) })
	if !errors.Is(err, blocked.ErrInvalid) {
		t.Errorf("more keys than slots: %v", err)
	}
}

func TestBadTempDirIsAnError(t *testing.T) {
	b := testkit.Must(NewBuilder(0.01, WithTempDir(filepath.Join(t.TempDir(), "missing"))))
	b.AddHashBatch(make([]uint64, 3<<20)) // one bucket, so it spills
	early := b.Err()
	if f, err := b.Finish(); f != nil || !errors.Is(err, fs.ErrNotExist) || !errors.Is(early, fs.ErrNotExist) {
		t.Errorf("got %v and %v", early, err)
	}
	b.AddStringBatch(slices.Repeat([]string{"a"}, 100_000))
	if !testkit.Must(b.Finish()).ContainsString("a") {
		t.Error("the builder cannot be used again, or a short list needs the disk")
	}
}
