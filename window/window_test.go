package window

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/testkit"
)

// internal/kindtest has the tests that all kinds share.

// clock starts at the zero Time, which no count of nanoseconds since 1970 can hold.
type clock struct{ atomic.Int64 }

func (c *clock) option() blocked.Option {
	return WithClock(func() time.Time { return time.Time{}.Add(time.Duration(c.Load())) })
}

// The model's time is the latest that the filter has been shown.
func TestAgainstATimedSet(t *testing.T) {
	for seed := range uint64(testkit.Scaled(100)) {
		var c clock
		random, pool := rand.New(rand.NewPCG(seed, 0)), testkit.Hashes(seed, 200)
		n, period := 2+random.Int64N(6), 1+random.Int64N(1000)
		gone := n * ((period + n - 2) / (n - 1))
		f := testkit.Must(New(200, 1e-10, time.Duration(period), c.option(), WithGenerations(int(n))))
		lastAdd, now := map[uint64]int64{}, int64(0)
		check := func(key uint64, found bool) {
			at, added := lastAdd[key]
			if added && now-at <= period && !found || found && (!added || now-at >= gone) {
				t.Fatalf("seed %d: %v, %d after the add (%v), for a period of %d", seed, found, now-at, added, period)
			}
		}
		for range 500 {
			c.Add([]int64{0, 1, period / 3, period / 7, period / 7, -period / 4, period / 9, random.Int64N(3) * period}[random.IntN(8)])
			now = max(now, c.Load())
			keys, found := pool[random.IntN(190):][:1+random.IntN(10)], make([]bool, 10)
			op := random.IntN(7)
			switch op {
			case 0:
				keys, found[0] = keys[:1], f.ContainsHash(keys[0])
			case 1:
				f.ContainsHashBatch(keys, found)
			case 2:
				f = testkit.Must(Read(bytes.NewReader(testkit.Must(f.MarshalBinary())), c.option()))
				f.ContainsHashBatch(keys, found)
			case 3:
				keys, found[0] = keys[:1], f.TestAndAddHash(keys[0])
			case 4:
				f.TestAndAddHashBatch(keys, found)
			case 5:
				keys = keys[:1]
				f.AddHash(keys[0])
			case 6:
				f.AddHashBatch(keys)
			}
			for i, key := range keys {
				if op <= 4 {
					check(key, found[i])
				}
				if op >= 3 {
					lastAdd[key] = now
				}
			}
		}
	}
}

// Each span gets a whole capacity of new keys, which is the most that the promise covers.
func TestRateOverOneHundredTurns(t *testing.T) {
	const capacity, rate = 10_000, 0.01
	var c clock
	f := testkit.Must(New(capacity, rate, 2*time.Second, c.option()))
	var hits, probes uint64
	for turn := range uint64(103) {
		c.Add(int64(time.Second))
		f.AddHashBatch(testkit.Hashes(turn, capacity))
		if absent := testkit.Hashes(1000+turn, testkit.Scaled(20_000)); turn >= 3 {
			hits, probes = hits+uint64(f.ContainsHashBatch(absent, make([]bool, len(absent)))), probes+uint64(len(absent))
		}
	}
	testkit.CheckRate(t, hits, probes, rate)

	before := f.Stats().OverCapacity
	f.AddHashBatch(testkit.Hashes(999, capacity/2))
	during := f.Stats().OverCapacity
	c.Add(int64(3 * time.Second))
	if before || !during || f.Stats().OverCapacity {
		t.Errorf("over capacity before a burst: %v; in it: %v; after it: %+v", before, during, f.Stats())
	}
}

func TestCenturiesOfIdleness(t *testing.T) {
	var now time.Time
	f := testkit.Must(New(100, 1e-6, time.Nanosecond, WithClock(func() time.Time { return now })))
	for range 3 {
		now = now.AddDate(1000, 0, 0)
		if f.TestAndAddString("a") || !f.ContainsString("a") {
			t.Fatalf("in the year %d", now.Year())
		}
	}
}

func TestRestartOnTheSystemClock(t *testing.T) {
	for shift, want := range map[time.Duration]bool{-2 * time.Hour: false, -time.Minute: true, 1000 * time.Hour: true} {
		f := testkit.Must(New(100, 1e-6, time.Hour, WithClock(func() time.Time { return time.Now().Add(shift) })))
		f.AddString("a")
		for range 2 {
			f = testkit.Must(Read(bytes.NewReader(testkit.Must(f.MarshalBinary()))))
			if f.ContainsString("a") != want || f.wheel.age(f.turn()) < 0 || f.Period() != time.Hour {
				t.Errorf("saved at now + %v: want %v", shift, want)
			}
		}
	}
}

// Every key is renewed once in each span, by whichever worker comes first, so none may ever be absent or new again.
func TestGoroutinesAcrossTurns(t *testing.T) {
	var c clock
	f, keys := testkit.Must(New(500, 1e-9, 10, c.option(), WithGenerations(2))), testkit.Hashes(1, 500)
	var wins atomic.Int64
	for round := range testkit.Scaled(300) {
		var done sync.WaitGroup
		for worker := range 4 {
			done.Add(1)
			go func() {
				defer done.Done()
				found := make([]bool, len(keys))
				if worker == 0 && round > 0 {
					c.Add(10)
					if f.ContainsHashBatch(keys, found) != len(keys) || testkit.Must(f.WriteTo(new(bytes.Buffer))) == 0 {
						t.Error("a key is absent within its window")
					}
				}
				wins.Add(int64(len(keys) - f.TestAndAddHashBatch(keys, found)))
			}()
		}
		done.Wait()
	}
	if wins.Load() != int64(len(keys)) {
		t.Errorf("%d winners for %d keys", wins.Load(), len(keys))
	}
}

func TestBadArguments(t *testing.T) {
	for period, option := range map[time.Duration]blocked.Option{0: {}, -1: {}, 1 << 62: {}, 1: WithClock(nil), 2: WithGenerations(1), 3: WithGenerations(65)} {
		if _, err := New(10, 0.01, period, option); !errors.Is(err, blocked.ErrInvalid) {
			t.Errorf("case %d: %v", period, err)
		}
	}
	testkit.Panics(t, "never made", func() { new(Filter).AddString("a") })
}
