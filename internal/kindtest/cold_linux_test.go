package kindtest

// An emulator passes no advice on to the system. So these tests have the name of those that it skips.

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/anyfilter"
	"github.com/blocked/blocked/internal/testkit"
)

// largeFile saves a filter of 16 MiB or more, and returns it with some hashes of which half are in it.
func largeFile(t *testing.T, k kind) (f filter, path string, hashes []uint64) {
	_, keys := integers(0, 20_000)
	if k.static() {
		_, keys = integers(0, map[string]int{"fuse": 4_000_000, "ribbon": 8_000_000}[k.name])
	}
	f, path = testkit.Must(k.build(8_000_000, 1e-5, keys)), filepath.Join(testkit.Must(filepath.EvalSymlinks(t.TempDir())), "f")
	if err := f.WriteFile(path); err != nil {
		t.Fatal(err)
	}
	hashes = testkit.Hashes(1, 40_000)
	for i := range len(hashes) / 2 {
		hashes[2*i] = f.Hash(keys[i])
	}
	return f, path, hashes
}

// probeSome holds m's answers to f's.
func probeSome(t *testing.T, f filter, m mapped, hashes []uint64, singly bool) {
	t.Helper()
	got, want := make([]bool, len(hashes)), make([]bool, len(hashes))
	count := f.ContainsHashBatch(hashes, want)
	if singly {
		for i, hash := range hashes {
			got[i] = m.ContainsHash(hash)
		}
	} else if m.ContainsHashBatch(hashes, got) != count {
		t.Error("the count differs")
	}
	if !slices.Equal(got, want) {
		t.Error("the answers differ")
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("still not so: ", what)
		}
	}
}

func TestProcessReadsLittleOfAColdFile(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		if k.open == nil {
			return
		}
		f, path, hashes := largeFile(t, k)
		cached := func() int {
			n, _ := testkit.CachedPages(path)
			return n
		}
		testkit.Evict(path)
		_, all := testkit.CachedPages(path)
		if cached() > 0 {
			testkit.Unavailable(t, "the folder for temporary files is not on a disk")
		}
		places := max(1, map[string]int{"fuse": 3, "cuckoo": 2}[k.name])
		for _, singly := range []bool{true, false} {
			t.Run(map[bool]string{true: "singly", false: "in batches"}[singly], func(t *testing.T) {
				m := testkit.Must(k.open(path))
				defer m.Close()
				if err := m.Verify(); err != nil { // its advice must not last
					t.Fatal(err)
				}
				// In all, these rounds miss far more often than makes a file that stays in memory worth reading.
				const round = 50
				for i := range 30 {
					testkit.Evict(path)
					probeSome(t, f, m, hashes[i*round:][:round], singly)
					if n := cached(); n > 2*places*round {
						t.Fatalf("round %d: %d keys read %d pages of %d", i, round, n, all)
					}
				}
				// Probed hard and left in memory, it is read whole, although these keys touch only a part.
				for _, part := range [][]uint64{hashes[:all/6], hashes[all/6 : all/3], hashes[all/3 : all/3+all/6]} {
					probeSome(t, f, m, part, singly)
				}
				eventually(t, "the file is in memory", func() bool { return cached() > all*99/100 })
			})
		}
		t.Run("a batch that touches most pages", func(t *testing.T) {
			testkit.Evict(path)
			m := testkit.Must(k.open(path))
			probeSome(t, f, m, hashes, false)
			eventually(t, "the file is in memory", func() bool { return cached() > all*99/100 })
			if err := m.Close(); err != nil {
				t.Error(err)
			}
		})
		t.Run("gone cold but for the first key", func(t *testing.T) {
			m := testkit.Must(k.open(path, blocked.WithPreload()))
			defer m.Close()
			probeSome(t, f, m, hashes, false)
			testkit.Evict(path)
			probeSome(t, f, m, hashes[:1], true)
			faults := func() int64 {
				var usage syscall.Rusage
				_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
				return int64(usage.Majflt) //nolint:unconvert // 32 bits wide on some targets
			}
			before := faults()
			probeSome(t, f, m, hashes[:9000], false)
			// Reads that are asked for together are mostly done by the time of their probes.
			if waited := faults() - before; waited > int64(all/3) {
				t.Errorf("%d loads waited, in a file of %d pages", waited, all)
			}
		})
		t.Run("closed while it is read", func(t *testing.T) {
			testkit.Evict(path)
			m := testkit.Must(k.open(path))
			probeSome(t, f, m, hashes[:all/28], true)
			if err := m.Close(); err != nil || len(testkit.Mappings(path)) > 0 {
				t.Errorf("it is still mapped, or %v", err)
			}
		})
	})
}

func TestProcessReleasesDroppedFilters(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		if k.open == nil {
			return
		}
		path := filepath.Join(testkit.Must(filepath.EvalSymlinks(t.TempDir())), "f")
		keys := testkit.Keys("key", 200_000)
		if err := testkit.Must(k.build(200_000, 1e-4, keys)).WriteFile(path); err != nil {
			t.Fatal(err)
		}
		stop := make(chan struct{})
		defer close(stop)
		go func() {
			for {
				select {
				case <-stop:
					return
				default:
					runtime.GC()
				}
			}
		}()
		// Each call is the last use of its filter. If the filter went during the call, it would fault.
		for i := range testkit.Scaled(60) {
			open := func() mapped {
				return testkit.Must(k.open(path, options{{}, blocked.WithPrivateCopy()}[i%2]))
			}
			if hits(open(), keys) != len(keys) || open().Stats().Count < 190_000 || open().Verify() != nil || !open().Contains(keys[i]) {
				t.Fatal("a key is absent")
			}
		}
		eventually(t, "no mapping is left", func() bool { return len(testkit.Mappings(path)) == 0 })
	})
}

func TestPrivateCopiesLieOutsideTheHeap(t *testing.T) {
	allocated := func() uint64 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.TotalAlloc
	}
	eachKind(t, func(t *testing.T, k kind) {
		path, keys := filepath.Join(t.TempDir(), "f"), testkit.Keys("key", 200_000)
		capacity := uint64(4_000_000)
		if k.name == "scalable" { // it starts with a twentieth
			capacity *= 20
		}
		if err := testkit.Must(k.build(capacity, 1e-5, keys)).WriteFile(path); err != nil {
			t.Fatal(err)
		}
		before := allocated()
		f := testkit.Must(anyfilter.Open(path, blocked.WithPrivateCopy()))
		heap, size := allocated()-before, uint64(testkit.Must(os.Stat(path)).Size())
		if heap > size/2 || f.Kind() != "window" && f.ContainsBatch(keys, make([]bool, len(keys))) != len(keys) || f.Close() != nil {
			t.Errorf("a file of %d bytes took %d of the heap, or lost keys", size, heap)
		}
	})
}
