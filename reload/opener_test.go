package reload_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/counting"
	"github.com/blocked/blocked/cuckoo"
	"github.com/blocked/blocked/fuse"
	"github.com/blocked/blocked/internal/testkit"
	"github.com/blocked/blocked/quotient"
	"github.com/blocked/blocked/reload"
	"github.com/blocked/blocked/ribbon"
	"github.com/blocked/blocked/scalable"
	"github.com/blocked/blocked/window"
)

type opener = func(string, ...blocked.Option) (reload.Filter, error)

func asOpener[F reload.Filter](open func(string, ...blocked.Option) (F, error)) opener {
	return func(path string, opts ...blocked.Option) (reload.Filter, error) { return open(path, opts...) }
}

type saver interface{ WriteFile(string) error }

// kind makes a filter of the keys. open is nil if the kind cannot be mapped.
type kind struct {
	build      func(keys []string, seed blocked.Option) saver
	open, read opener
}

func added[F interface{ AddStringBatch([]string) }](f F, keys []string) F {
	f.AddStringBatch(keys)
	return f
}

func tried[F interface{ TryAddStringBatch([]string) (int, error) }](f F, keys []string) F {
	testkit.Must(f.TryAddStringBatch(keys))
	return f
}

var kinds = map[string]kind{
	"blocked": {func(keys []string, seed blocked.Option) saver {
		return added(testkit.Must(blocked.New(5000, 1e-5, seed)), keys)
	}, asOpener(blocked.Open), asOpener(blocked.ReadFile)},
	"counting": {func(keys []string, seed blocked.Option) saver {
		return added(testkit.Must(counting.New(5000, 1e-5, seed)), keys)
	}, asOpener(counting.Open), asOpener(counting.ReadFile)},
	"cuckoo": {func(keys []string, seed blocked.Option) saver {
		return tried(testkit.Must(cuckoo.New(5000, 1e-5, seed)), keys)
	}, asOpener(cuckoo.Open), asOpener(cuckoo.ReadFile)},
	"quotient": {func(keys []string, seed blocked.Option) saver {
		return tried(testkit.Must(quotient.New(5000, 1e-5, seed)), keys)
	}, asOpener(quotient.Open), asOpener(quotient.ReadFile)},
	"fuse": {func(keys []string, seed blocked.Option) saver {
		var raw [][]byte
		for _, key := range keys {
			raw = append(raw, []byte(key))
		}
		return testkit.Must(fuse.Build(raw, 1e-6, seed))
	}, asOpener(fuse.Open), asOpener(fuse.ReadFile)},
	"ribbon": {func(keys []string, seed blocked.Option) saver {
		var raw [][]byte
		for _, key := range keys {
			raw = append(raw, []byte(key))
		}
		return testkit.Must(ribbon.Build(raw, 1e-6, seed))
	}, asOpener(ribbon.Open), asOpener(ribbon.ReadFile)},
	"scalable": {func(keys []string, seed blocked.Option) saver {
		return tried(testkit.Must(scalable.New(100, 1e-6, seed)), keys)
	}, nil, asOpener(scalable.ReadFile)},
	"window": {func(keys []string, seed blocked.Option) saver {
		return added(testkit.Must(window.New(5000, 1e-5, time.Hour, seed)), keys)
	}, nil, asOpener(window.ReadFile)},
	"growing": {func(keys []string, seed blocked.Option) saver {
		return tried(testkit.Must(window.NewGrowing(0, 1e-5, time.Hour, seed)), keys)
	}, nil, asOpener(window.ReadGrowingFile)},
}

// saved returns a file of the common keys and one more.
func (k kind) saved(t *testing.T, key string) []byte {
	path := filepath.Join(t.TempDir(), "built")
	must(t, k.build(append([]string{key}, common...), blocked.WithSeed(uint64(len(key)))).WriteFile(path))
	return testkit.Must(os.ReadFile(path))
}

// copyKeepingTime writes over a file as cp -p does.
func copyKeepingTime(t *testing.T, path string, data []byte) {
	before := testkit.Must(os.Stat(path))
	must(t, os.WriteFile(path, data, 0o600))
	must(t, os.Chtimes(path, time.Time{}, before.ModTime()))
}

func TestEveryKind(t *testing.T) {
	for name, k := range kinds {
		first, second := k.saved(t, "first"), k.saved(t, "second")
		for how, open := range map[string]opener{"Open": k.open, "ReadFile": k.read} {
			if open == nil {
				continue
			}
			t.Run(name+"/"+how, func(t *testing.T) {
				eachMode(t, func(t *testing.T, config reload.Config) {
					path := filepath.Join(t.TempDir(), "list.blk")
					publish(t, path, first)
					h := testkit.Must(reload.Open(path, open, config))
					defer func() { must(t, h.Close()) }()
					want := func(present, absent string) {
						t.Helper()
						if !holdsCommon(h) || !h.ContainsString(present) || h.ContainsString(absent) {
							t.Fatalf("the answers are not those of the %s file", present)
						}
					}
					want("first", "second")
					publish(t, path, second[:len(second)-1])
					wantError(t, h.Reload(), blocked.ErrTruncated)
					want("first", "second")
					publish(t, path, second)
					must(t, h.Poll())
					want("second", "first")

					copyKeepingTime(t, path, first)
					if !holdsCommon(h) {
						t.Fatal("a write in place lost keys")
					}
					must(t, h.Poll())
					must(t, h.Err())
					want("first", "second")
				})
			})
		}
	}
}

func TestPollLeavesAnUnchangedFile(t *testing.T) {
	opens := 0
	h := testkit.Must(reload.Open(firstFile(t), func(path string, opts ...blocked.Option) (*blocked.Mapped, error) {
		opens++
		return blocked.Open(path, opts...)
	}, reload.Config{}))
	must(t, h.Poll())
	must(t, h.Close())
	if opens != 1 {
		t.Errorf("opened %d times", opens)
	}
}

// wrapper hides every method of a filter but its probes.
type wrapper struct{ reload.Filter }

func TestOpenerThatDropsItsOptionsAndMaps(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("nothing is mapped here")
	}
	for name, k := range kinds {
		if k.open == nil {
			continue
		}
		path := filepath.Join(t.TempDir(), "list.blk")
		publish(t, path, k.saved(t, "first"))
		for _, config := range []reload.Config{{}, {Map: true}} {
			var inner reload.Filter
			_, err := reload.Open(path, func(path string, _ ...blocked.Option) (_ wrapper, err error) {
				inner, err = k.open(path)
				return wrapper{inner}, err
			}, config)
			if !errors.Is(err, blocked.ErrInvalid) || !strings.Contains(err.Error(), "options") {
				t.Errorf("%s, Map %v: got %v", name, config.Map, err)
			}
			must(t, inner.(io.Closer).Close())
		}
	}
	_, err := reload.Open(firstFile(t), func(path string, opts ...blocked.Option) (*blocked.Mapped, error) {
		allButTheLast := opts[:len(opts)-1]
		return blocked.Open(path, allButTheLast...)
	}, reload.Config{})
	wantError(t, err, blocked.ErrInvalid)
}

func TestOpenerThatDropsItsOptionsAndCopies(t *testing.T) {
	for name, open := range map[string]func(*testing.T, string) (reload.Filter, error){
		"ReadFile": func(_ *testing.T, path string) (reload.Filter, error) { return blocked.ReadFile(path) },
		"WithPrivateCopy": func(_ *testing.T, path string) (reload.Filter, error) {
			return blocked.Open(path, blocked.WithPrivateCopy())
		},
		"View": func(_ *testing.T, path string) (reload.Filter, error) {
			return blocked.View(testkit.Must(os.ReadFile(path)))
		},
		"a mapping that it closes": func(t *testing.T, path string) (reload.Filter, error) {
			must(t, testkit.Must(blocked.Open(path)).Close())
			return blocked.ReadFile(path)
		},
		"while another goroutine maps the file": func(t *testing.T, path string) (reload.Filter, error) {
			mapped := make(chan *blocked.Mapped)
			go func() { mapped <- testkit.Must(blocked.Open(path)) }()
			other := <-mapped
			t.Cleanup(func() { must(t, other.Close()) })
			return blocked.ReadFile(path)
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachMode(t, func(t *testing.T, config reload.Config) {
				h, err := reload.Open(firstFile(t), func(path string, _ ...blocked.Option) (reload.Filter, error) { return open(t, path) }, config)
				must(t, err)
				wantVersion(t, h, 0)
				must(t, h.Close())
			})
		})
	}
}

func TestOpenersBugIsNotDamage(t *testing.T) {
	eachMode(t, func(t *testing.T, config reload.Config) {
		var stats *blocked.Stats
		wantNilDereference(t, func() {
			_, _ = reload.Open(firstFile(t), func(path string, opts ...blocked.Option) (*blocked.Mapped, error) {
				f := testkit.Must(blocked.Open(path, opts...))
				defer f.Close()
				*stats = f.Stats()
				return f, nil
			}, config)
		})

		h := testkit.Must(reload.Open(firstFile(t), func(path string, opts ...blocked.Option) (wrapper, error) {
			f, err := blocked.Open(path, opts...)
			t.Cleanup(func() { must(t, f.Close()) })
			return wrapper{}, err
		}, config))
		wantNilDereference(t, func() { h.ContainsHash(0) })
		must(t, h.Err())
		must(t, h.Close())
	})
}

func wantNilDereference(t *testing.T, call func()) {
	t.Helper()
	if message := panicOf(call); !strings.Contains(message, "nil pointer") {
		t.Errorf("the panic is %q", message)
	}
}
