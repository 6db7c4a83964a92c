package kindtest

import (
	"encoding/binary"
	"fmt"
	"hash"
	"hash/crc32"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/fuse"
	"github.com/blocked/blocked/internal/testkit"
	"github.com/blocked/blocked/ribbon"
	"github.com/blocked/blocked/window"
)

type hashFilter interface {
	ContainsHashBatch(hashes []uint64, found []bool) int
	Stats() blocked.Stats
}

// ofHashes returns a filter with as many of the hashes as it accepts.
func ofHashes(k kind, capacity int, rate float64, hashes []uint64, opts ...blocked.Option) hashFilter {
	if k.name == "fuse" {
		b := testkit.Must(fuse.NewBuilder(rate))
		b.AddHashBatch(hashes)
		return testkit.Must(b.Finish())
	}
	if k.name == "ribbon" {
		b := testkit.Must(ribbon.NewBuilder(rate))
		b.AddHashBatch(hashes)
		return testkit.Must(b.Finish())
	}
	f := testkit.Must(k.build(uint64(capacity), rate, nil, opts...))
	if always, ok := f.(interface{ AddHashBatch([]uint64) }); ok {
		always.AddHashBatch(hashes)
	} else {
		_, _ = f.(interface{ TryAddHashBatch([]uint64) (int, error) }).TryAddHashBatch(hashes)
	}
	return f.(hashFilter)
}

func kindNamed(name string) kind {
	return kinds[slices.IndexFunc(kinds, func(k kind) bool { return k.name == name })]
}

func hashHits(f hashFilter, hashes []uint64) uint64 {
	return uint64(f.ContainsHashBatch(hashes, make([]bool, len(hashes))))
}

func TestShardKeepsTheRate(t *testing.T) {
	const keys, probes, rate = 20_000, 40_000, 0.01
	counts := []int{2, 3, 8, 64, 1000, 1024}
	if testing.Short() {
		counts = counts[:4]
	}
	for _, shards := range counts {
		var routed []uint64
		for source := rand.NewPCG(uint64(shards), 1); len(routed) < keys+probes; {
			if hash := source.Uint64(); blocked.Shard(hash, shards) == shards/2 {
				routed = append(routed, hash)
			}
		}
		t.Run(fmt.Sprint(shards), func(t *testing.T) {
			eachKind(t, func(t *testing.T, k kind) {
				f := ofHashes(k, keys, rate, routed[:keys])
				testkit.CheckRate(t, hashHits(f, routed[keys:]), probes, rate)
				if found := hashHits(f, routed[:keys]); found != keys || f.Stats().Skewed {
					t.Errorf("%d of %d keys are found, and the stats are %+v", found, keys, f.Stats())
				}
			})
		})
	}
}

func TestHonestFiltersAreNotSkewed(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		for _, size := range []struct{ capacity, keys int }{{1, 0}, {1, 1}, {60, 60}, {60, 600}, {2000, 3}, {2000, 2000}, {500, 4000}} {
			t.Run(fmt.Sprintf("%d keys for %d", size.keys, size.capacity), func(t *testing.T) {
				for seed := range testkit.Scaled(1000) {
					rate := []float64{0.5, 0.1, 0.01, 1e-3, 1e-5}[seed%5]
					if s := ofHashes(k, size.capacity, rate, testkit.Hashes(uint64(seed), size.keys)).Stats(); s.Skewed {
						t.Fatalf("seed %d: %+v", seed, s)
					}
				}
			})
		}
		t.Run("large", func(t *testing.T) {
			hashes := testkit.Hashes(1, testkit.Scaled(1_200_000))
			for _, rate := range []float64{0.9, 0.01, 1e-5} {
				capacity := len(hashes)
				if k.name == "scalable" {
					capacity = 1 // the luck of a tiny first stage shapes all the others
				}
				if s := ofHashes(k, capacity, rate, hashes).Stats(); s.Skewed {
					t.Errorf("%+v", s)
				}
			}
		})
		t.Run("repeats", func(t *testing.T) {
			for seed := range testkit.Scaled(100) {
				hashes := slices.Repeat(testkit.Hashes(uint64(seed), 500), 8)
				if s := ofHashes(k, 20_000, 0.01, hashes).Stats(); s.Skewed {
					t.Fatalf("seed %d: %+v", seed, s)
				}
			}
		})
	})
}

func TestCombinedFiltersAreNotSkewed(t *testing.T) {
	for seed := range testkit.Scaled(300) {
		n, rate := []int{300, 3000, 30_000}[seed%3], []float64{0.3, 0.01, 1e-4, 1e-6, 0.05}[seed%5]
		hashes, shared := testkit.Hashes(uint64(seed), 2*n), n*(seed%7)/6
		build := func(hashes []uint64) *blocked.Filter {
			return ofHashes(kindNamed("blocked"), n, rate, hashes, blocked.WithBlocksPerKey(1+seed%4)).(*blocked.Filter)
		}
		other, union, both := build(hashes[n-shared:][:n]), build(hashes[:n]), build(hashes[:n])
		if union.Union(other) != nil || both.Intersect(other) != nil {
			t.Fatal("the filters do not match")
		}
		divisor := 2 - other.Plan().Blocks%2
		for name, f := range map[string]*blocked.Filter{"plain": other, "Union": union, "Intersect": both, "Shrink": testkit.Must(other.Shrink(divisor))} {
			if s := f.Stats(); s.Skewed {
				t.Errorf("%s, seed %d: %+v", name, seed, s)
			}
		}
	}
}

func TestBadRoutingIsSkewed(t *testing.T) {
	blooms := []string{"blocked", "scalable", "window", "counting"}
	for _, routing := range []struct {
		name  string
		clear uint64
		kinds []string
	}{
		{"h%8", 7, blooms},
		{"top bit", 1 << 63, append([]string{"cuckoo", "quotient"}, blooms...)},
		{"top 10 bits", 1023 << 54, append([]string{"cuckoo", "quotient"}, blooms...)},
		{"bit 58", 1 << 58, append([]string{"quotient"}, blooms...)},
		{"bit 31", 1 << 31, []string{"cuckoo"}},
	} {
		hashes := testkit.Hashes(2, 30_000)
		for i := range hashes {
			hashes[i] &^= routing.clear
		}
		for _, name := range routing.kinds {
			t.Run(routing.name+"/"+name, func(t *testing.T) {
				if s := ofHashes(kindNamed(name), len(hashes), 0.02, hashes).Stats(); !s.Skewed {
					t.Errorf("%+v", s)
				}
			})
		}
		if routing.name == "bit 31" {
			continue
		}
		for perKey := 2; perKey <= 4; perKey++ {
			t.Run(fmt.Sprintf("%s/%d blocks per key", routing.name, perKey), func(t *testing.T) {
				if s := ofHashes(kindNamed("blocked"), len(hashes), 1e-4, hashes, blocked.WithBlocksPerKey(perKey)).Stats(); !s.Skewed {
					t.Errorf("%+v", s)
				}
			})
		}
	}
	t.Run("top bit/fuse", func(t *testing.T) {
		hashes := testkit.Hashes(3, 1<<20+1000) // enough for two shards
		for i := range hashes {
			hashes[i] >>= 1
		}
		if s := ofHashes(kindNamed("fuse"), 0, 0.01, hashes).Stats(); !s.Skewed {
			t.Errorf("%+v", s)
		}
	})
}

func TestOneCrowdedBlockIsSkewed(t *testing.T) {
	// The block is outside the sample, and its lanes are even.
	hashes := testkit.Hashes(5, 1000)
	for i := range hashes {
		hashes[i] = 1<<63 | hashes[i]>>32
	}
	if s := ofHashes(kindNamed("blocked"), 50_000, 0.01, hashes).Stats(); !s.Skewed {
		t.Errorf("%+v", s)
	}
}

func TestAnOldPartSkewsAGrowingWindow(t *testing.T) {
	for _, shift := range []int{0, 1} {
		f := testkit.Must(window.NewGrowing(5000, 0.01, time.Hour, stoppedClock))
		for i, hash := range testkit.Hashes(6, 60_000) {
			if i < 4000 {
				hash >>= shift
			}
			if err := f.TryAddHash(hash); err != nil {
				t.Fatal(err)
			}
		}
		if s := f.Stats(); s.Parts < 6 || s.Skewed != (shift == 1) {
			t.Errorf("shift %d: %+v", shift, s)
		}
	}
}

// With k = 8 a key has a bit in every lane, so the low three bits of its hash choose nothing.
func TestHarmlessRoutingIsNotSkewed(t *testing.T) {
	const n, rate = 100_000, 0.002
	hashes := testkit.Hashes(4, 2*n)
	for i := range hashes {
		hashes[i] &^= 7
	}
	f := ofHashes(kindNamed("blocked"), n, rate, hashes[:n])
	testkit.CheckRate(t, hashHits(f, hashes[n:]), n, rate)
	if s := f.Stats(); s.K != 8 || s.Skewed {
		t.Errorf("%+v", s)
	}
}

func TestPoorHashesAreSkewed(t *testing.T) {
	const n, rate = 100_000, 0.01
	keys := testkit.Keys("user", 2*n)
	for name, hash := range map[string]func([]byte) uint64{
		"FNV-1":  func(key []byte) uint64 { return binary.BigEndian.Uint64(sumOf(fnv.New64(), key)) },
		"FNV-1a": func(key []byte) uint64 { return binary.BigEndian.Uint64(sumOf(fnv.New64a(), key)) },
		"CRC32":  func(key []byte) uint64 { return uint64(crc32.ChecksumIEEE(key)) },
	} {
		hashes := make([]uint64, len(keys))
		for i, key := range keys {
			hashes[i/2+i%2*n] = hash(key) // every other key is left out
		}
		for _, kindName := range []string{"blocked", "scalable", "window", "counting", "quotient"} {
			if kindName == "quotient" && name != "FNV-1a" {
				continue // these give many keys one fingerprint, which is how copies of a key look
			}
			t.Run(name+"/"+kindName, func(t *testing.T) {
				f := ofHashes(kindNamed(kindName), n, rate, hashes[:n])
				t.Logf("%.1f times the target", float64(hashHits(f, hashes[n:]))/n/rate)
				if s := f.Stats(); !s.Skewed {
					t.Errorf("%+v", s)
				}
			})
		}
	}
}

func sumOf(h hash.Hash, key []byte) []byte {
	h.Write(key)
	return h.Sum(nil)
}
