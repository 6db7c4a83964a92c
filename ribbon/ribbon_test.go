package ribbon

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/testkit"
)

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

func TestSpaceFollowsTheRate(t *testing.T) {
	const n, rates = 1<<20 + 1, 30 // the shards have just halved, so their cuts cost most
	hashes := testkit.Hashes(1, n)
	all := []float64{0.38} // here the bound leaves the least room
	for i := 0; i < rates; i += rates / testkit.Scaled(rates) {
		// Even steps would land on powers of two, which cost least.
		all = append(all, 0.5*math.Pow(2e-9, math.Pow(float64(i)/(rates-1), 1.5)))
	}
	for _, rate := range all {
		f := testkit.Must(build(rate, hashes))
		s, size := f.Stats(), len(testkit.Must(f.MarshalBinary()))
		perKey, bound, planned := 8*float64(size)/n, 1.02*-math.Log2(rate)+0.15, testkit.Must(BytesFor(n, rate))
		t.Logf("rate %.3g: %.3f bits a key, for a bound of %.3f", rate, perKey, bound)
		if perKey > bound || s.Rate > rate || hits(f, hashes) != n || math.Abs(float64(planned)/float64(s.Bytes)-1) > 0.005 {
			t.Errorf("rate %g: a key is absent, or %d bytes were planned for %+v", rate, planned, s)
		}
	}
}

func TestMeasuredRate(t *testing.T) {
	hashes, absent := testkit.Hashes(2, 200_000), make([]uint64, 1<<16)
	for _, rate := range []float64{0.9, 0.5, 0.3, 0.01, 0x1p-8, 0.003, 1e-3, 1e-4, 1e-5, 1e-6} {
		t.Run(fmt.Sprint(rate), func(t *testing.T) {
			f, source := testkit.Must(build(rate, hashes)), rand.NewPCG(3, 1)
			var passed, probes uint64
			for enough := testkit.Scaled(int(max(5e6, 100/rate))); probes < uint64(enough); probes += uint64(len(absent)) {
				for i := range absent {
					absent[i] = source.Uint64()
				}
				passed += uint64(hits(f, absent))
			}
			testkit.CheckRate(t, passed, probes, rate)
			// Stats gives the rate itself, so the count must lie near it on either side.
			if expected := f.Stats().Rate * float64(probes); math.Abs(float64(passed)-expected) > 4*math.Sqrt(expected) {
				t.Errorf("%d keys passed, and Stats expects %.0f", passed, expected)
			}
		})
	}
}

func TestNoBuildFails(t *testing.T) {
	for _, n := range []int{1, 2, 63, 64, 114, 115, 240, 1000, 3000, 10_000} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			for seed := range testkit.Scaled(testkit.Scaled(1000)) {
				hashes, rate := testkit.Hashes(uint64(seed), n), []float64{0.4, 0.01, 1e-3, 1e-9, 1e-15}[seed%5]
				f, err := build(rate, hashes, hashes[:n/2])
				if err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
				if s := f.Stats(); hits(f, hashes) != n || s.Count != uint64(n) || s.Rate > rate || s.Parts > 4 {
					t.Fatalf("seed %d: a key is absent, or %+v", seed, s)
				}
			}
		})
	}
}

// A release wrote this file, of two layers and two widths: never write it again.
func TestGoldenLayers(t *testing.T) {
	const path = "../testdata/v1/ribbon-layers.blk"
	f, keys, found := testkit.Must(ReadFile(path)), testkit.Keys("Key", 2500), make([]bool, 20_000)
	if f.ContainsBatch(keys, found) != len(keys) || f.ContainsBatch(testkit.Keys("Absent", 20_000), found) != 10 {
		t.Error("it gives other answers")
	}
	if !bytes.Equal(testkit.Must(testkit.Must(Build(keys, 3.14e-4)).MarshalBinary()), testkit.Must(os.ReadFile(path))) {
		t.Error("the same keys now give other bytes")
	}
}

func TestEmptyFilterHasNoKey(t *testing.T) {
	var f Filter
	if err := f.UnmarshalBinary(testkit.Must(testkit.Must(build(0.5)).MarshalBinary())); err != nil {
		t.Fatal(err)
	}
	if hits(&f, testkit.Hashes(1, 1000)) != 0 || f.ContainsHash(0) || f.Stats().Rate != 0 {
		t.Errorf("it has one, or %+v", f.Stats())
	}
}

func TestBatchesMatchSingleProbes(t *testing.T) {
	keys := testkit.Hashes(1, 300_000)
	for _, rate := range []float64{0.3, 0.01, 0.003, 1e-6} {
		f, hashes := testkit.Must(build(rate, keys)), testkit.Hashes(2, 20_000)
		for i := range hashes {
			if i%3 == 0 || i > 10_000 {
				hashes[i] = keys[i]
			}
		}
		for _, n := range []int{0, 1, 4, 5, 32, 33, 64, 65, 97, 257, len(hashes)} {
			found := slices.Repeat([]bool{n%2 == 0}, n)
			f.ContainsHashBatch(hashes[:n], found)
			for i, is := range found {
				if is != f.ContainsHash(hashes[i]) {
					t.Fatalf("rate %g, key %d of %d: the batch says %t", rate, i, n, is)
				}
			}
		}
	}
}

// The golden files have one shard each. This checksum holds the cuts between shards, on every platform.
func TestGoldenShardsInAnyOrder(t *testing.T) {
	hashes := append(testkit.Hashes(1, 5*shardKeys), 0, math.MaxUint64)
	f := testkit.Must(build(1e-3, hashes))
	slices.Reverse(hashes)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	saved, again := testkit.Must(f.MarshalBinary()), testkit.Must(build(1e-3, slices.Repeat(hashes[:3], 20_000), hashes))
	if hits(f, hashes) != len(hashes) || !bytes.Equal(saved, testkit.Must(again.MarshalBinary())) || xxh3.Hash(saved) != 0x992ececd7f6b697c {
		t.Errorf("a key is absent, or the bytes differ; their checksum is %#x", xxh3.Hash(saved))
	}
}

func TestPoorHashesKeepTheRate(t *testing.T) {
	const n, rate = 150_000, 0.01
	random := testkit.Hashes(1, 2*n)
	for name, hash := range map[string]func(i uint64) uint64{
		"sequential":      func(i uint64) uint64 { return i },
		"only high bits":  func(i uint64) uint64 { return i << 40 },
		"equal halves":    func(i uint64) uint64 { return i<<32 | i },
		"top 10 bits off": func(i uint64) uint64 { return random[i] >> 10 },
		"CRC32":           func(i uint64) uint64 { return uint64(crc32.ChecksumIEEE(fmt.Append(nil, i))) },
	} {
		t.Run(name, func(t *testing.T) {
			hashes := make([]uint64, 2*n)
			for i := range hashes {
				hashes[i/2+i%2*n] = hash(uint64(i)) // every other key is left out
			}
			f := testkit.Must(build(rate, hashes[:n]))
			if s := f.Stats(); hits(f, hashes[:n]) != n || s.Bytes > 7*n/8 {
				t.Errorf("a key is absent, or %+v", s)
			}
			testkit.CheckRate(t, uint64(hits(f, hashes[n:])), n, rate)
		})
	}
}

// unmix undoes mix.
func unmix(x uint64) uint64 {
	inverse := uint64(mixing)
	for range 5 { // each of Newton's steps doubles the correct bits
		inverse *= 2 - mixing*inverse
	}
	folded := x*inverse - 1
	return folded ^ folded>>32
}

func TestKeysThatAllStartTogetherAreBumped(t *testing.T) {
	for _, near := range []uint64{0, 1 << 63, 1<<63 - 1<<20, 1<<64 - 1<<20} {
		hashes := make([]uint64, 3*shardKeys)
		for i := range hashes {
			hashes[i] = unmix(near + uint64(i))
		}
		if f := testkit.Must(build(0.01, hashes)); hits(f, hashes) != len(hashes) || f.Stats().Rate > 0.01 || f.Stats().Fill > 0.51 {
			t.Errorf("near %#x: a key is absent, or %+v", near, f.Stats())
		}
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		keys uint64
		rate float64
		want error
	}{
		{1, 2e-19, nil}, {1, 1e-19, blocked.ErrInvalid}, {1e9, 1e-10, nil}, {1e10, 1e-10, blocked.ErrInvalid},
		{maxKeys, 0.01, nil}, {maxKeys + 1, 0.01, blocked.ErrTooLarge}, {1, math.NaN(), blocked.ErrInvalid},
	} {
		if _, err := BytesFor(c.keys, c.rate); !errors.Is(err, c.want) {
			t.Errorf("%d keys at %g: %v", c.keys, c.rate, err)
		}
	}
	if f := testkit.Must(build(1.5e-19, []uint64{7})); !f.ContainsHash(7) || f.wide != maxColumns {
		t.Errorf("the widest filter lacks its key, or has %d columns", f.wide)
	}
	if _, err := build(2e-19, testkit.Hashes(1, 10)); !errors.Is(err, blocked.ErrInvalid) {
		t.Errorf("too many keys for the rate: %v", err)
	}
}

func TestBadTempDirIsAnError(t *testing.T) {
	b := testkit.Must(NewBuilder(0.01, WithTempDir(filepath.Join(t.TempDir(), "missing"))))
	b.AddHashBatch(make([]uint64, 3<<20)) // one bucket, so it spills
	if f, err := b.Finish(); f != nil || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	b.AddString("a")
	if !testkit.Must(b.Finish()).ContainsString("a") {
		t.Error("the builder cannot be used again")
	}
}
