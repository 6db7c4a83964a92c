package kindtest

import (
	"bytes"
	"errors"
	"maps"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/fuse"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/testkit"
)

func TestSetMetadata(t *testing.T) {
	eachType(t, func(t *testing.T, k kind) {
		made, replaced := testkit.Must(k.build(400, 0.01, goldenKeys, goldenOptions...)), k.zero()
		testkit.Must(replaced.ReadFrom(bytes.NewReader(saved(made))))
		for _, f := range []filter{made, replaced} {
			pairs, want := map[string]string{"a": "b"}, map[string]string{"a": "b"}
			if err := f.SetMetadata(pairs); err != nil {
				t.Fatal(err)
			}
			pairs["a"], f.Metadata()["a"] = "the caller's", "a copy"
			for _, bad := range []string{"\xff", strings.Repeat("x", container.MaxMetadata)} {
				if err := f.SetMetadata(map[string]string{"a": bad}); !errors.Is(err, blocked.ErrInvalid) {
					t.Errorf("%.9q: %v", bad, err)
				}
			}
			if loaded := testkit.Must(k.read(bytes.NewReader(saved(f)))); !maps.Equal(f.Metadata(), want) || !maps.Equal(loaded.Metadata(), want) {
				t.Errorf("it has %v, and saves %v", f.Metadata(), loaded.Metadata())
			}
		}
	})
}

func TestAcceptedMetadataCanBeSaved(t *testing.T) {
	eachType(t, func(t *testing.T, k kind) {
		f, accepted := testkit.Must(k.build(10, 0.01, nil)), 0
		for spare := range 70 {
			pairs := map[string]string{"": strings.Repeat("x", container.MaxMetadata-8-spare)}
			_, newErr := k.build(10, 0.01, nil, blocked.WithMetadata(pairs))
			if err := f.SetMetadata(pairs); (err == nil) != (newErr == nil) {
				t.Fatalf("%d bytes to spare: the option gives %v, and the method %v", spare, newErr, err)
			}
			if newErr == nil {
				accepted++
				if !maps.Equal(testkit.Must(k.read(bytes.NewReader(saved(f)))).Metadata(), pairs) {
					t.Fatalf("%d bytes to spare: other pairs were saved", spare)
				}
			}
		}
		if accepted == 0 {
			t.Error("nothing near the limit is accepted")
		}
	})
}

func TestGrowingRefusesItsOwnMetadataKeys(t *testing.T) {
	for _, key := range []string{container.MetaParts, container.MetaTotalRate} {
		pairs := map[string]string{key: "1"}
		_, newErr := newGrowing(0, 0.01, blocked.WithMetadata(pairs))
		if err := testkit.Must(newGrowing(0, 0.01)).SetMetadata(pairs); !errors.Is(err, blocked.ErrInvalid) || !errors.Is(newErr, blocked.ErrInvalid) {
			t.Errorf("%s: %v and %v", key, newErr, err)
		}
	}
}

func TestSetMetadataChangesOneFilter(t *testing.T) {
	c, b := testkit.Must(blocked.NewConcurrent(10, 0.01)), testkit.Must(fuse.NewBuilder(0.01))
	for _, pair := range [][2]filter{{c, testkit.Must(c.Clone())}, {c, testkit.Must(c.Shrink(1))}, {testkit.Must(b.Finish()), testkit.Must(b.Finish())}} {
		if err := pair[0].SetMetadata(map[string]string{"a": "b"}); err != nil || len(pair[1].Metadata()) > 0 {
			t.Errorf("%T: its relative has %v: %v", pair[0], pair[1].Metadata(), err)
		}
	}
}

func TestSetMetadataBesideOtherCalls(t *testing.T) {
	// The lengths differ, so a save that mixed two versions would not load.
	version := func(i int) map[string]string {
		return map[string]string{"n": strconv.Itoa(i), "text": strings.Repeat("x", i)}
	}
	check := func(t *testing.T, pairs map[string]string) {
		if pairs["n"] != strconv.Itoa(len(pairs["text"])) {
			t.Errorf("a mix of versions: %v", pairs)
		}
	}
	for _, k := range types {
		if k.name != "window" && k.name != "growing" && !strings.HasSuffix(k.name, "concurrent") {
			continue
		}
		t.Run(k.name, func(t *testing.T) {
			f := testkit.Must(k.build(400, 0.01, nil, blocked.WithMetadata(version(0))))
			set := func(i int) error { return f.SetMetadata(version(i)) }
			var running sync.WaitGroup
			for _, call := range []func(int) error{
				set, set,
				func(i int) error { return addBatch(f, goldenKeys[i:i+1]) },
				func(int) error {
					check(t, f.Metadata())
					return nil
				},
				func(int) error {
					loaded := k.zero()
					err := loaded.UnmarshalJSON(testkit.Must(f.MarshalJSON()))
					if err == nil {
						check(t, loaded.Metadata())
					}
					return err
				},
			} {
				running.Add(1)
				go func() {
					defer running.Done()
					for i := range 100 {
						if err := call(i); err != nil {
							t.Error(err)
						}
					}
				}()
			}
			running.Wait()
			if !maps.Equal(f.Metadata(), version(99)) || hits(f, goldenKeys[:100]) != 100 {
				t.Error("the last pairs, or some keys, are lost")
			}
		})
	}
}
