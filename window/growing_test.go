package window

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/testkit"
)

func grown(c *clock, keys []uint64, opts ...blocked.Option) *Growing {
	f := testkit.Must(NewGrowing(0, 0.01, time.Hour, append(opts, c.option())...))
	testkit.Must(f.TryAddHashBatch(keys))
	return f
}

func stateOf(f *Growing) []byte { return testkit.Must(f.MarshalBinary()) }

func partsOf(state []byte) (parts [][]byte) {
	for len(state) > 0 {
		header := testkit.Must(container.Peek(bytes.NewReader(state)))
		parts, state = append(parts, state[:header.FileSize()]), state[header.FileSize():]
	}
	return parts
}

func hits(f *Growing, keys []uint64) int { return f.ContainsHashBatch(keys, make([]bool, len(keys))) }

func wantAll(t *testing.T, f *Growing, keys []uint64) {
	t.Helper()
	found := make([]bool, len(keys))
	if f.ContainsHashBatch(keys, found) != len(keys) || slices.Contains(found, false) ||
		slices.ContainsFunc(keys, func(key uint64) bool { return !f.ContainsHash(key) }) {
		t.Fatal("a key is absent within its period")
	}
}

func TestGrowingRemembersAndKeepsItsRate(t *testing.T) {
	const step, steps, stepsInPeriod = 8000, 16, 10
	var c clock
	f, keys, mostParts := grown(&c, nil), testkit.Hashes(1, step*steps), 0
	for i := range steps {
		c.Add(int64(time.Hour / stepsInPeriod))
		fresh := keys[i*step:][:step]
		for _, key := range fresh[:step/2] {
			if err := f.TryAddHash(key); err != nil {
				t.Fatal(err)
			}
		}
		testkit.Must(f.TryTestAndAddHashBatch(fresh[step/2:], make([]bool, step)))
		if i%5 == 4 {
			f = testkit.Must(ReadGrowing(bytes.NewReader(stateOf(f)), c.option()))
		}
		wantAll(t, f, keys[max(0, i-stepsInPeriod)*step:(i+1)*step])
		absent := testkit.Hashes(uint64(100+i), testkit.Scaled(100_000))
		testkit.CheckRate(t, uint64(hits(f, absent)), uint64(len(absent)), 0.01)
		if s := f.Stats(); s.OverCapacity || s.Rate > 0.01 || s.TargetRate != 0.01 {
			t.Fatalf("step %d: %+v", i, s)
		}
		mostParts = max(mostParts, len(f.parts()))
	}
	if mostParts < 3 {
		t.Errorf("it grew to only %d parts", mostParts)
	}
}

func TestGrowingForgetsAndDropsOldParts(t *testing.T) {
	for name, drop := range map[string]func(*Growing){
		"by a save": func(f *Growing) { stateOf(f) },
		"by adds":   func(f *Growing) { testkit.Must(f.TryAddHashBatch(slices.Repeat([]uint64{1}, 70_000))) },
	} {
		t.Run(name, func(t *testing.T) {
			var c clock
			keys := testkit.Hashes(1, 30_000)
			f := grown(&c, keys)
			before := len(f.parts())
			c.Add(int64(90 * time.Minute))
			left := hits(f, keys)
			drop(f)
			if before != 3 || left != 0 || len(f.parts()) != 1 {
				t.Errorf("%d parts, then %d, and %d keys are left", before, len(f.parts()), left)
			}
		})
	}
}

func TestGrowingRenewsAKeyOfAnOlderPart(t *testing.T) {
	var c clock
	keys := testkit.Hashes(1, 10_000)
	f := grown(&c, keys)
	c.Add(int64(time.Hour))
	if !testkit.Must(f.TryTestAndAddHash(keys[0])) {
		t.Error("the key is new again")
	}
	c.Add(int64(time.Hour))
	wantAll(t, f, keys[:1])
}

func TestGrowingCap(t *testing.T) {
	const limit = 200_000
	var c clock
	f, keys := grown(&c, nil, WithMaxBytes(limit)), testkit.Hashes(1, 100_000)
	done, err := f.TryAddHashBatch(keys)
	if s := f.Stats(); !errors.Is(err, blocked.ErrFull) || done < 10_000 || s.Bytes > limit || s.OverCapacity {
		t.Fatalf("%d keys, %v, %+v", done, err, s)
	}
	wantAll(t, f, keys[:done])

	state := stateOf(f)
	if _, err := ReadGrowing(bytes.NewReader(state), WithMaxBytes(f.Stats().Bytes-1)); !errors.Is(err, blocked.ErrTooLarge) {
		t.Errorf("loading past the cap: %v", err)
	}
	uncapped := testkit.Must(ReadGrowing(bytes.NewReader(state), c.option()))
	testkit.Must(uncapped.TryAddHashBatch(keys[done:]))
	wantAll(t, uncapped, keys)

	c.Add(int64(90 * time.Minute))
	if _, err := f.TryAddHashBatch(keys[:5000]); err != nil {
		t.Errorf("once it has forgotten: %v", err)
	}
	if _, err := NewGrowing(0, 0.01, time.Hour, WithMaxBytes(100)); !errors.Is(err, blocked.ErrInvalid) {
		t.Errorf("a cap below the first part: %v", err)
	}
}

func TestGrowingHasOneWinner(t *testing.T) {
	f, keys := testkit.Must(NewGrowing(0, 1e-9, time.Hour)), testkit.Hashes(1, 24_000)
	wins := make([]atomic.Int32, len(keys))
	var done sync.WaitGroup
	for worker := range 4 {
		done.Add(1)
		go func() {
			defer done.Done()
			found := make([]bool, 500)
			for at := 0; at < len(keys); at += len(found) {
				batch := keys[at:][:len(found)]
				if worker == 0 {
					for i, key := range batch {
						found[i] = testkit.Must(f.TryTestAndAddHash(key))
					}
				} else {
					testkit.Must(f.TryTestAndAddHashBatch(batch, found))
				}
				for i, seen := range found {
					if !seen {
						wins[at+i].Add(1)
					}
				}
				probed := f
				if worker == 1 && at%6000 == 0 {
					probed = testkit.Must(ReadGrowing(bytes.NewReader(stateOf(f))))
				}
				if hits(probed, batch) != len(batch) {
					t.Error("a key is absent after its add")
				}
			}
		}()
	}
	done.Wait()
	for i := range wins {
		if n := wins[i].Load(); n != 1 {
			t.Fatalf("key %d has %d winners", i, n)
		}
	}
}

func fileOf(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "state")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestGrowingLoads(t *testing.T) {
	var c clock
	keys, secret := testkit.Hashes(1, 30_000), blocked.WithSecret([16]byte{1})
	state := stateOf(grown(&c, keys, secret))
	stream := bytes.NewReader(slices.Concat(state, state))
	read, unmarshalled := grown(&c, nil, secret), grown(&c, nil, secret)
	if err := unmarshalled.UnmarshalBinary(state); err != nil || testkit.Must(read.ReadFrom(stream)) != int64(len(state)) {
		t.Fatalf("the error is %v, or the count of bytes is wrong", err)
	}
	for _, f := range []*Growing{
		read, unmarshalled, testkit.Must(ReadGrowing(stream, secret, c.option())),
		testkit.Must(ReadGrowingFile(fileOf(t, state), secret, c.option())),
	} {
		wantAll(t, f, keys)
		if f.Period() != time.Hour || !bytes.Equal(stateOf(f), state) {
			t.Error("it is not the filter that was saved")
		}
	}
	if _, err := ReadGrowing(stream); !errors.Is(err, io.EOF) {
		t.Errorf("at the end: %v", err)
	}
	if _, err := ReadGrowing(bytes.NewReader(state)); !errors.Is(err, blocked.ErrSecret) {
		t.Errorf("without the secret: %v", err)
	}
}

func TestGrowingRefusesBadStates(t *testing.T) {
	var c clock
	keys := testkit.Hashes(1, 30_000)
	f := grown(&c, keys)
	state := stateOf(f)
	p := partsOf(state)
	for name, bad := range map[string]struct {
		data []byte
		want error
	}{
		"cut between parts":  {slices.Concat(p[0], p[1]), blocked.ErrTruncated},
		"cut in a header":    {state[:len(p[0])+50], blocked.ErrTruncated},
		"cut in the last":    {state[:len(state)-1], blocked.ErrTruncated},
		"first part missing": {slices.Concat(p[1], p[2]), blocked.ErrTruncated},
		"a part too many":    {slices.Concat(state, p[2]), blocked.ErrCorrupt},
		"another seed":       {slices.Concat(p[0], p[1], partsOf(stateOf(grown(&c, keys, blocked.WithSeed(9))))[2]), blocked.ErrCorrupt},
		"another count":      {slices.Concat(p[0], partsOf(stateOf(grown(&c, keys[:9000])))[1], p[2]), blocked.ErrCorrupt},
		"reordered":          {slices.Concat(p[2], p[0], p[1]), blocked.ErrCorrupt},
		"repeated":           {slices.Concat(p[0], p[0], p[2]), blocked.ErrCorrupt},
		"a fixed window":     {testkit.Must(testkit.Must(New(10, 0.01, time.Hour)).MarshalBinary()), blocked.ErrKind},
	} {
		t.Run(name, func(t *testing.T) {
			_, fromFile := ReadGrowingFile(fileOf(t, bad.data))
			for _, err := range []error{fromFile, f.UnmarshalBinary(bad.data)} {
				if !errors.Is(err, bad.want) || errors.Is(err, io.EOF) {
					t.Errorf("got %v, want %v", err, bad.want)
				}
			}
			wantAll(t, f, keys)
		})
	}
}

func TestFixedLoadersTakeOnlyAStateOfOnePart(t *testing.T) {
	var c clock
	for name, load := range map[string]func([]byte) (*Filter, error){
		"Read":     func(state []byte) (*Filter, error) { return Read(bytes.NewReader(state), c.option()) },
		"ReadFile": func(state []byte) (*Filter, error) { return ReadFile(fileOf(t, state), c.option()) },
		"UnmarshalBinary": func(state []byte) (*Filter, error) {
			f := testkit.Must(New(1, 0.01, 1, c.option()))
			return f, f.UnmarshalBinary(state)
		},
	} {
		keys := testkit.Hashes(1, 10_000)
		several := stateOf(grown(&c, keys))
		if _, err := load(several); !errors.Is(err, blocked.ErrKind) {
			t.Errorf("%s of several parts: %v", name, err)
		}
		if _, err := load(partsOf(several)[0]); !errors.Is(err, blocked.ErrKind) {
			t.Errorf("%s of the first of several parts: %v", name, err)
		}
		f, err := load(stateOf(grown(&c, keys[:100])))
		if err != nil || f.ContainsHashBatch(keys[:100], make([]bool, 100)) != 100 {
			t.Errorf("%s of one part: %v, or keys are absent", name, err)
		}
	}
}

// The file holds the lines 1 to goldenKeys. The first release's blocked dedup --window 1h saved it, carrying on from a small state.
func TestGrowingGolden(t *testing.T) {
	const goldenKeys = 6100
	state := testkit.Must(os.ReadFile("../testdata/v1/growing.blk"))
	saved := time.Unix(int64(testkit.Must(container.Peek(bytes.NewReader(state))).Params[2]), 0)
	f := testkit.Must(ReadGrowing(bytes.NewReader(state), WithClock(func() time.Time { return saved })))
	for i := range goldenKeys {
		if !f.ContainsString(strconv.Itoa(i + 1)) {
			t.Fatalf("%d is absent", i+1)
		}
	}
	if len(f.parts()) != 2 || !bytes.Equal(stateOf(f), state) {
		t.Errorf("it has %d parts, or is saved as other bytes", len(f.parts()))
	}
}

func FuzzReadGrowing(f *testing.F) {
	var c clock
	f.Add(stateOf(grown(&c, nil)))
	f.Add(stateOf(grown(&c, testkit.Hashes(1, 5000))))
	f.Fuzz(func(t *testing.T, data []byte) {
		loaded, err := ReadGrowing(bytes.NewReader(data), c.option(), WithMaxBytes(1<<22))
		if err != nil || loaded.TryAddString("key") != nil {
			return
		}
		if !testkit.Must(ReadGrowing(bytes.NewReader(stateOf(loaded)), c.option())).ContainsString("key") {
			t.Error("an added key is absent")
		}
	})
}
