package durable

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/anyfilter"
	"github.com/blocked/blocked/internal/testkit"
	"github.com/blocked/blocked/scalable"
)

// checkSaved reads the files as another program does, and looks for the integer keys below n.
func checkSaved(t *testing.T, path string, n uint64) {
	t.Helper()
	f, err := anyfilter.Open(path, blocked.WithPrivateCopy())
	if n == 0 && errors.Is(err, fs.ErrNotExist) {
		return
	} else if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for key := range n {
		if !f.ContainsUint64(key) {
			t.Fatalf("key %d of %d is absent", key, n)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tempPath(t *testing.T) string { return filepath.Join(t.TempDir(), "seen") }

func size(path string) int64 { return testkit.Must(os.Stat(path)).Size() }

// abandon stops a filter as a kill would.
func abandon(f *Filter) {
	f.stop()
	_ = f.journal.Load().Close()
	f.unlock()
}

func TestCloseLeavesWhatThePlainFilterSaves(t *testing.T) {
	keys, opts := testkit.Keys("Key", 20_000), []blocked.Option{blocked.WithSecret([16]byte{1}), blocked.WithIgnoreCase(), blocked.WithMetadata(map[string]string{"a": "b"})}
	fixed, grown := testkit.Must(blocked.New(20_000, 0.01, opts...)), testkit.Must(scalable.New(100, 0.01, opts...))
	fixed.AddBatch(keys)
	testkit.Must(grown.TryAddBatch(keys))
	for name, c := range map[string]struct {
		open     func(string, uint64, float64, ...blocked.Option) (*Filter, error)
		capacity uint64
		want     []byte
	}{
		"fixed": {Open, 20_000, testkit.Must(fixed.MarshalBinary())}, "scalable": {OpenScalable, 100, testkit.Must(grown.MarshalBinary())},
	} {
		t.Run(name, func(t *testing.T) {
			path := tempPath(t)
			f := testkit.Must(c.open(path, c.capacity, 0.01, opts...))
			for _, key := range keys[:3000] {
				check(t, f.TryAdd(key))
			}
			testkit.Must(f.TryAddBatch(keys[:9000]))
			check(t, f.Sync())
			abandon(f)
			f = testkit.Must(c.open(path, c.capacity, 0.01, opts[0]))
			testkit.Must(f.TryAddStringBatch(testkit.Strings(keys)))
			var backup bytes.Buffer
			testkit.Must(f.WriteTo(&backup))
			check(t, errors.Join(f.Close(), f.Close()))
			if !bytes.Equal(testkit.Must(os.ReadFile(path)), c.want) || !bytes.Equal(backup.Bytes(), c.want) || len(testkit.Must(os.ReadDir(filepath.Dir(path)))) != 1 {
				t.Error("the bytes differ, or other files are left")
			}
			if !f.ContainsString("KEY7") || f.Metadata()["a"] != "b" || f.Stats().TargetRate != 0.01 || f.ContainsBatch(keys, make([]bool, len(keys))) != len(keys) {
				t.Error("a closed filter gives other answers")
			}
			if !errors.Is(f.TryAddString("new"), fs.ErrClosed) || !errors.Is(f.TryAdd(keys[0]), fs.ErrClosed) || !errors.Is(f.Sync(), fs.ErrClosed) {
				t.Error("a closed filter takes an add or a Sync")
			}
		})
	}
}

func TestOnlyNewKeysReachTheJournal(t *testing.T) {
	path, hashes := tempPath(t), testkit.Hashes(1, 1000)
	f := testkit.Must(Open(path, 100_000, 1e-6))
	defer f.Close()
	for range 5 {
		testkit.Must(f.TryAddHashBatch(append(hashes, hashes...)))
		check(t, errors.Join(f.TryAddHash(hashes[0]), f.Sync()))
	}
	if n := size(path + ".journal"); n < 8000 || n > 8200 {
		t.Errorf("the journal has %d bytes", n)
	}
}

func TestKeysAreWrittenWithoutSync(t *testing.T) {
	path := tempPath(t)
	f := testkit.Must(Open(path, 1000, 1e-6))
	defer f.Close()
	empty := size(path + ".journal")
	check(t, f.TryAddUint64(0))
	for start := time.Now(); size(path+".journal") == empty && time.Since(start) < time.Minute; {
		time.Sleep(10 * time.Millisecond)
	}
	checkSaved(t, path, 1)
}

func TestGoroutinesHaveOneWinnerWhileOthersRead(t *testing.T) {
	eachRequest(t, func(t *testing.T, r request) {
		const workers, step = 4, 100
		n, path := testkit.Scaled(100_000), tempPath(t)
		r.rate, r.pace = 1e-9, pace{time.Millisecond, time.Second, 16_000}
		r.capacity *= 20
		var (
			f       = testkit.Must(r.lockAndOpen(path))
			wins    = make([]atomic.Int32, n)
			synced  atomic.Uint64
			working sync.WaitGroup
		)
		for worker := range workers {
			working.Add(1)
			go func() {
				defer working.Done()
				keys, found := make([]uint64, step), make([]bool, step)
				for at := 0; at < n; at += step {
					for i := range keys {
						keys[i] = uint64(at + i)
						if worker == 0 {
							found[i] = testkit.Must(f.TryTestAndAddUint64(keys[i]))
						}
					}
					if worker > 0 {
						testkit.Must(f.TryTestAndAddUint64Batch(keys, found))
					}
					for i, before := range found {
						if !before {
							wins[at+i].Add(1)
						}
					}
					if at%(5*step) == 0 {
						synced.Store(testkit.Must(uint64(at+step), f.Sync()))
					}
				}
			}()
		}
		for synced.Load() < uint64(n-5*step) {
			checkSaved(t, path, synced.Load())
			if length, bound := f.journal.Load().Len(), f.waitFrom.Load()+workers*(8*step+100); length > bound {
				t.Errorf("the journal is past its bound of %d bytes", bound)
			}
			time.Sleep(time.Millisecond)
		}
		working.Wait()
		check(t, f.Close())
		for key := range wins {
			if won := wins[key].Load(); won != 1 {
				t.Fatalf("key %d has %d winners", key, won)
			}
		}
		checkSaved(t, path, uint64(n))
	})
}

func TestCallersShareASync(t *testing.T) {
	d := newForgetful()
	f := testkit.Must(crashRequests["fixed"].openOn(d))
	defer f.Close()
	const callers = 20
	var added, done sync.WaitGroup
	added.Add(callers)
	steps := 0
	d.step = func() error {
		added.Wait() // the first write is slow
		steps++
		return nil
	}
	for key := range uint64(callers) {
		done.Add(1)
		go func() {
			defer done.Done()
			err := f.TryAddUint64(key)
			added.Done()
			if err := errors.Join(err, f.Sync()); err != nil {
				t.Error(err)
			}
		}()
	}
	done.Wait()
	if perSync := 5; steps > 2*perSync {
		t.Errorf("%d callers took %d steps", callers, steps)
	}
}

func TestOneWriterAtATime(t *testing.T) {
	path := tempPath(t)
	f := testkit.Must(Open(path, 10, 0.01))
	names := []string{path, filepath.Dir(path) + "/./seen"}
	if runtime.GOOS != "windows" {
		names = append(names, tempPath(t))
		check(t, os.Symlink(path, names[2]))
	}
	check(t, errors.Join(f.TryAddUint64(0), f.Sync()))
	for _, name := range names {
		if _, err := Open(name, 10, 0.01); !errors.Is(err, ErrLocked) {
			t.Errorf("%s: %v", name, err)
		}
		checkSaved(t, name, 1)
	}
	check(t, f.Close())
	check(t, testkit.Must(Open(path, 10, 0.01)).Close())
}

func TestAChangeOfFolderDoesNoHarm(t *testing.T) {
	path := tempPath(t)
	t.Chdir(filepath.Dir(path))
	f := testkit.Must(Open("seen", 10, 0.01))
	t.Chdir(t.TempDir())
	check(t, errors.Join(f.TryAddUint64(0), f.Close()))
	checkSaved(t, path, 1)
}

func TestTheJournalHasTheFiltersRights(t *testing.T) {
	for _, mode := range []fs.FileMode{0o640, 0o440} {
		path := tempPath(t)
		check(t, errors.Join(testkit.Must(Open(path, 10, 0.01)).Close(), os.Chmod(path, mode)))
		f := testkit.Must(Open(path, 10, 0.01))
		if got, want := testkit.Must(os.Stat(path+".journal")).Mode(), testkit.Must(os.Stat(path)).Mode(); got&0o700 != 0o600 || runtime.GOOS != "windows" && got != want|0o200 {
			t.Errorf("the journal has %v, and the filter %v", got, want)
		}
		check(t, errors.Join(f.Close(), os.Chmod(path, 0o600)))
	}
}

func TestFilesThatAreRemovedAreNoticed(t *testing.T) {
	path := tempPath(t)
	f := testkit.Must(Open(path, 10, 0.01))
	check(t, errors.Join(os.Remove(path), f.Close()))
	check(t, testkit.Must(anyfilter.Open(path)).Close())
	if runtime.GOOS == "windows" { // it does not remove a file that is open
		return
	}
	f = testkit.Must(Open(path, 10, 0.01))
	check(t, errors.Join(f.TryAddUint64(0), os.Remove(path+".journal")))
	if f.Sync() == nil || f.Close() == nil {
		t.Error("a journal that is gone passes for synced")
	}
	checkSaved(t, path, 1)
}

func TestASecondWriterShowsInTheStats(t *testing.T) {
	path := tempPath(t)
	f := testkit.Must(OpenScalable(path, 10_000, 1e-4))
	testkit.Must(f.TryAddHashBatch(testkit.Hashes(1, 9000)))
	check(t, f.Sync())
	abandon(f)
	unaware := testkit.Must(scalable.ReadFile(path))
	testkit.Must(unaware.TryAddHashBatch(testkit.Hashes(2, 9000)))
	check(t, unaware.WriteFile(path))
	f = testkit.Must(OpenScalable(path, 10_000, 1e-4))
	defer f.Close()
	if s := f.Stats(); !s.OverCapacity || unaware.Stats().OverCapacity {
		t.Errorf("%+v", s)
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	path := tempPath(t)
	f := testkit.Must(Open(path, 1000, 0.01, blocked.WithSeed(1)))
	check(t, errors.Join(f.TryAddUint64(0), f.Sync()))
	abandon(f)
	refuses := func(want error) func(*Filter, error) {
		return func(_ *Filter, err error) {
			t.Helper()
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
	}
	refuses(blocked.ErrIncompatible)(Open(path, 1001, 0.01))
	refuses(blocked.ErrIncompatible)(Open(path, 1000, 0.009))
	refuses(blocked.ErrIncompatible)(Open(path, 1000, 0.01, blocked.WithSeed(2)))
	refuses(blocked.ErrSecret)(Open(path, 1000, 0.01, blocked.WithSecret([16]byte{1})))
	refuses(blocked.ErrKind)(OpenScalable(path, 1000, 0.01))
	refuses(blocked.ErrInvalid)(Open(path, 1000, 2))
	refuses(blocked.ErrInvalid)(Open(path, 1000, 0.01, scalable.WithMaxBytes(1)))
	refuses(blocked.ErrInvalid)(Open(path+strings.Repeat("n", 245), 1000, 0.01))
	refuses(fs.ErrNotExist)(Open(filepath.Join(path+"-missing", "f"), 1000, 0.01))

	saved := testkit.Must(os.ReadFile(path))
	check(t, testkit.Must(blocked.New(1000, 0.01)).WriteFile(path))
	refuses(blocked.ErrIncompatible)(Open(path, 1000, 0.01))
	if _, err := anyfilter.Open(path); !errors.Is(err, blocked.ErrIncompatible) {
		t.Errorf("a journal with another seed: %v", err)
	}
	check(t, os.Remove(path))
	refuses(blocked.ErrIncompatible)(Open(path, 1000, 0.01, blocked.WithSeed(1)))
	check(t, os.WriteFile(path, saved, 0o644))
	checkSaved(t, path, 1)
}

func TestACapIsNoFailure(t *testing.T) {
	path, hashes := tempPath(t), testkit.Hashes(1, 100_000)
	check(t, testkit.Must(OpenScalable(path, 100, 0.01, scalable.WithMaxBytes(2000))).Close())
	f := testkit.Must(OpenScalable(path, 100, 0.01, scalable.WithMaxBytes(20_000)))
	n, err := f.TryAddHashBatch(hashes)
	if !errors.Is(err, blocked.ErrFull) || n < 5000 || f.TryAddHash(hashes[0]) != nil || f.Sync() != nil {
		t.Fatalf("%d keys, and %v", n, err)
	}
	abandon(f)
	if _, err := OpenScalable(path, 100, 0.01, scalable.WithMaxBytes(10_000)); !errors.Is(err, blocked.ErrTooLarge) {
		t.Errorf("a cap below the journal's stages: %v", err)
	}
	// The saved cap is the lowest, and must not keep the next file from loading.
	check(t, testkit.Must(OpenScalable(path, 100, 0.01)).Close())
	if testkit.Must(scalable.ReadFile(path)).ContainsHashBatch(hashes[:n], make([]bool, n)) != n {
		t.Error("a key is absent")
	}
}

func TestGoldenFiltersCarryOn(t *testing.T) {
	for name, open := range map[string]func(string, uint64, float64, ...blocked.Option) (*Filter, error){"blocked": Open, "scalable": OpenScalable} {
		path := tempPath(t)
		check(t, os.WriteFile(path, testkit.Must(os.ReadFile("../testdata/v1/"+name+".blk")), 0o644))
		f := testkit.Must(open(path, 400, 0.01))
		check(t, errors.Join(f.TryAddUint64(0), f.Close()))
		if f.ContainsBatch(testkit.Keys("Key", 400), make([]bool, 400)) != 400 {
			t.Errorf("%s: a key is absent", name)
		}
		checkSaved(t, path, 1)
	}
}

// addsMeanwhile is a slow disk: after each write, more keys have been added.
type addsMeanwhile struct {
	bytes.Buffer
	add func()
}

func (w *addsMeanwhile) Write(p []byte) (int, error) {
	defer w.add()
	return w.Buffer.Write(p)
}

// Such a save has less room than its bits would leave. If the journal's keys were simply added
// again, they would fill other stages than before, and the keys that rely on their bits would be absent.
func TestKeysReturnToTheirStages(t *testing.T) {
	path, added := tempPath(t), uint64(0)
	f := testkit.Must(OpenScalable(path, 5000, 0.6))
	add := func(n int) {
		for range n {
			check(t, f.TryAddUint64(added))
			added++
		}
	}
	w := addsMeanwhile{add: func() { add(500) }}
	testkit.Must(f.WriteTo(&w))
	add(5000)
	check(t, f.Sync())
	abandon(f)
	check(t, os.WriteFile(path, w.Bytes(), 0o644))
	checkSaved(t, path, added)
}

func TestARestartDropsATornTailAndKeepsTheNewerMark(t *testing.T) {
	path := tempPath(t)
	for key := range uint64(4) {
		f := testkit.Must(Open(path, 1000, 1e-6))
		check(t, errors.Join(f.TryAddUint64(100+key), f.Sync()))
		before := uint64(size(path + ".journal"))
		check(t, errors.Join(f.TryAddUint64(key), f.Sync()))
		abandon(f)
		j := testkit.Must(os.ReadFile(path + ".journal"))
		first, second := binary.LittleEndian.Uint64(j[64:]), binary.LittleEndian.Uint64(j[80:])
		if min(first, second) != before || max(first, second) != uint64(len(j)) {
			t.Fatalf("the marks are %d and %d, in a journal that grew from %d bytes to %d", first, second, before, len(j))
		}
		check(t, os.WriteFile(path+".journal", append(j, make([]byte, 1000)...), 0o644))
	}
	checkSaved(t, path, 4)
}
