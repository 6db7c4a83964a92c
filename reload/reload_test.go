package reload_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/osfile"
	"github.com/blocked/blocked/reload"
)

type handle = reload.Handle[*blocked.Mapped]

// common are the keys that every version of the file holds.
var common = func() (keys []string) {
	for i := range 300 {
		keys = append(keys, fmt.Sprint("key-", i))
	}
	return keys
}()

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// version returns a saved filter of the common keys and of n, with the seed n.
// It is nearly empty, so the absent keys that the tests use are not false positives.
func version(t *testing.T, n uint64, opts ...blocked.Option) []byte {
	t.Helper()
	f, err := blocked.New(50_000, 1e-6, append(opts, blocked.WithSeed(n))...)
	must(t, err)
	f.AddStringBatch(common)
	f.AddUint64(n)
	data, err := f.MarshalBinary()
	must(t, err)
	return data
}

// publish is WriteFile without its slow syncs.
func publish(t *testing.T, path string, data []byte) {
	t.Helper()
	must(t, os.WriteFile(path+".new", data, 0o600))
	must(t, osfile.Rename(path+".new", path))
}

func firstFile(t *testing.T, opts ...blocked.Option) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "list.blk")
	publish(t, path, version(t, 0, opts...))
	return path
}

func open(t *testing.T, path string, config reload.Config) *handle {
	t.Helper()
	h, err := reload.Open(path, blocked.Open, config)
	must(t, err)
	t.Cleanup(func() { must(t, h.Close()) })
	return h
}

func eachMode(t *testing.T, test func(*testing.T, reload.Config)) {
	t.Run("private", func(t *testing.T) { test(t, reload.Config{}) })
	t.Run("mapped", func(t *testing.T) {
		if runtime.GOOS == "windows" {
			t.Skip("Windows cannot rename over a mapped file")
		}
		test(t, reload.Config{Map: true})
	})
}

func holdsCommon(f reload.Filter) bool {
	found := make([]bool, len(common))
	return f.ContainsStringBatch(common, found) == len(common) && !slices.Contains(found, false) &&
		!slices.ContainsFunc(common, func(key string) bool { return !f.ContainsString(key) })
}

func wantVersion(t *testing.T, f reload.Filter, n uint64) {
	t.Helper()
	if !holdsCommon(f) || !f.ContainsUint64(n) || f.ContainsUint64(n+1) || f.ContainsUint64(n-1) {
		t.Fatalf("the answers are not those of version %d", n)
	}
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("the error is %v, want %v", got, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func panicOf(call func()) (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	call()
	return ""
}

// underLoad calls check from several goroutines until work returns.
func underLoad(t *testing.T, check func() bool, work func()) {
	var stop atomic.Bool
	var probers sync.WaitGroup
	defer probers.Wait()
	defer stop.Store(true)
	for range 4 {
		probers.Add(1)
		go func() {
			defer probers.Done()
			for last := false; !last; runtime.Gosched() {
				last = stop.Load()
				if !check() {
					t.Error("a probe gave a wrong answer")
					return
				}
			}
		}()
	}
	work()
}

// held counts the mappings and descriptors of files in dir, on Linux.
func held(t *testing.T, dir string) (mappings, descriptors int) {
	dir, err := filepath.EvalSymlinks(dir)
	must(t, err)
	maps, err := os.ReadFile("/proc/self/maps")
	must(t, err)
	fds, err := os.ReadDir("/proc/self/fd")
	must(t, err)
	for _, fd := range fds {
		if target, _ := os.Readlink("/proc/self/fd/" + fd.Name()); strings.HasPrefix(target, dir) {
			descriptors++
		}
	}
	return strings.Count(string(maps), dir), descriptors
}

func TestThousandReloadsUnderLoad(t *testing.T) {
	eachMode(t, func(t *testing.T, config reload.Config) {
		reloads := uint64(1000)
		if testing.Short() {
			reloads = 200
		}
		path, files := firstFile(t), [][]byte{version(t, 0), version(t, 1)}
		h := open(t, path, config)
		underLoad(t, func() bool {
			// A batch is answered from one file, so it finds just one version's number.
			return holdsCommon(h) && !h.Contains([]byte("absent")) &&
				h.ContainsUint64Batch([]uint64{0, 1}, make([]bool, 2)) == 1
		}, func() {
			for i := range reloads {
				n := (i + 1) % 2
				// Some file systems flush a file that is renamed over another.
				must(t, os.Remove(path))
				publish(t, path, files[n])
				must(t, h.Reload())
				wantVersion(t, h, n)
			}
		})
		if runtime.GOOS != "linux" {
			t.Log("leaks are counted only on Linux")
			return
		}
		want := 0
		if config.Map {
			want = 1
		}
		if mappings, fds := held(t, filepath.Dir(path)); mappings != want || fds != 0 {
			t.Errorf("%d mappings and %d descriptors, want %d and 0", mappings, fds, want)
		}
		must(t, h.Close())
		if mappings, fds := held(t, filepath.Dir(path)); mappings+fds != 0 {
			t.Errorf("%d mappings and %d descriptors after Close", mappings, fds)
		}
	})
}

func TestBadFileKeepsTheOldFilter(t *testing.T) {
	secret := blocked.WithSecret([16]byte{1})
	corrupt := version(t, 1, secret)
	corrupt[len(corrupt)/2] ^= 1
	for name, bad := range map[string]struct {
		data []byte
		want error
	}{
		"missing":      {nil, fs.ErrNotExist},
		"text":         {[]byte(strings.Repeat("no filter ", 50)), blocked.ErrNotFilter},
		"short":        {corrupt[:1000], blocked.ErrTruncated},
		"corrupt":      {corrupt, blocked.ErrCorrupt},
		"wrong secret": {version(t, 1, blocked.WithSecret([16]byte{2})), blocked.ErrSecret},
	} {
		t.Run(name, func(t *testing.T) {
			eachMode(t, func(t *testing.T, config reload.Config) {
				var reports atomic.Int32
				config.Poll, config.Options = time.Millisecond, []blocked.Option{secret}
				config.OnError = func(err error) {
					reports.Add(1)
					if !errors.Is(err, bad.want) {
						t.Errorf("reported %v, want %v", err, bad.want)
					}
				}
				path := firstFile(t, secret)
				h := open(t, path, config)
				if bad.data == nil {
					must(t, os.Remove(path))
				} else {
					publish(t, path, bad.data)
				}
				eventually(t, "the report", func() bool { return reports.Load() > 0 })
				time.Sleep(20 * config.Poll) // gives further polls the chance to repeat it
				wantError(t, h.Err(), bad.want)
				wantError(t, h.Reload(), bad.want)
				wantVersion(t, h, 0)
				_, err := reload.Open(path, blocked.Open, config)
				wantError(t, err, bad.want)

				publish(t, path, version(t, 2, secret))
				eventually(t, "the good file", func() bool { return h.Err() == nil })
				wantVersion(t, h, 2)
				if n := reports.Load(); n != 1 {
					t.Errorf("%d reports, want 1", n)
				}
			})
		})
	}
}

func TestPollingSwapsWithReadFile(t *testing.T) {
	path := firstFile(t)
	h, err := reload.Open(path, blocked.ReadFile, reload.Config{Poll: time.Millisecond})
	must(t, err)
	wantVersion(t, h, 0)
	publish(t, path, version(t, 1))
	eventually(t, "the swap", func() bool { return h.ContainsUint64(1) })
	wantVersion(t, h, 1)
	must(t, h.Close())
}

func TestWriteInPlaceSparesThePrivateCopy(t *testing.T) {
	path := firstFile(t)
	h := open(t, path, reload.Config{})
	for _, data := range [][]byte{nil, version(t, 1)} {
		must(t, os.WriteFile(path, data, 0o600))
		wantVersion(t, h, 0)
		must(t, h.Err())
	}
}

func TestCloseWaitsForAProbe(t *testing.T) {
	eachMode(t, func(t *testing.T, config reload.Config) {
		h := open(t, firstFile(t), config)
		closed := make(chan error, 1)
		must(t, h.Do(func(f *blocked.Mapped) {
			go func() { closed <- h.Close() }()
			eventually(t, "Close to begin", func() bool { return panicOf(func() { h.ContainsHash(0) }) != "<nil>" })
			select {
			case <-closed:
				t.Fatal("Close returned under a probe")
			case <-time.After(20 * time.Millisecond):
			}
			wantVersion(t, f, 0)
		}))
		must(t, <-closed)
	})
}

func TestOnErrorMayProbeDuringClose(t *testing.T) {
	path, handles := firstFile(t), make(chan *handle)
	h := open(t, path, reload.Config{Poll: time.Millisecond, OnError: func(error) {
		h := <-handles
		time.Sleep(20 * time.Millisecond) // lets Close begin
		if message := panicOf(func() { h.ContainsHash(0) }); message != "<nil>" {
			t.Error(message)
		}
	}})
	must(t, os.Remove(path))
	handles <- h
	must(t, h.Close())
}

func TestUseAfterClose(t *testing.T) {
	h := open(t, firstFile(t), reload.Config{})
	must(t, h.Close())
	wantError(t, h.Reload(), fs.ErrClosed)
	for _, use := range []func(){
		func() { h.Contains(nil) },
		func() { h.ContainsBatch(nil, nil) },
		func() { _ = h.Do(func(*blocked.Mapped) {}) },
	} {
		if message := panicOf(use); !strings.Contains(message, "handle is closed") {
			t.Errorf("the panic is %q", message)
		}
	}
}

func TestCallersBugIsNotDamage(t *testing.T) {
	eachMode(t, func(t *testing.T, config reload.Config) {
		h := open(t, firstFile(t), config)
		var stats *blocked.Stats
		message := panicOf(func() { _ = h.Do(func(f *blocked.Mapped) { *stats = f.Stats() }) })
		if !strings.Contains(message, "nil pointer") {
			t.Errorf("the panic is %q", message)
		}
		must(t, h.Err())
		wantVersion(t, h, 0)
	})
}

func TestOpenRefusesBadArguments(t *testing.T) {
	_, err := reload.Open[*blocked.Mapped](firstFile(t), nil, reload.Config{})
	wantError(t, err, blocked.ErrInvalid)
	_, err = reload.Open(firstFile(t), blocked.Open, reload.Config{Poll: -1})
	wantError(t, err, blocked.ErrInvalid)
}
