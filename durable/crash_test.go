package durable

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/blocked/blocked/internal/journal"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/internal/osfile"
	"github.com/blocked/blocked/internal/testkit"
)

// The rate is high, so that many added keys set no bit and are in no journal. The scalable filter grows several times.
var crashRequests = map[string]request{
	"fixed":    {fixedKind, 6000, 0.1, nil, pace{leastFolded: 6000}},
	"scalable": {scalableKind, 1, 0.6, nil, pace{leastFolded: 6000}},
}

func eachRequest(t *testing.T, test func(*testing.T, request)) {
	for name, r := range crashRequests {
		t.Run(name, func(t *testing.T) { test(t, r) })
	}
}

func (r request) openOn(d *forgetful) (*Filter, error) {
	files := journal.Files{Disk: d, Filter: "f"}
	d.Lock()
	delete(d.names, osfile.LockedTemp("f")) // as taking the lock does
	d.Unlock()
	return r.open(files, new(option.Values))
}

func absent(f *Filter, hashes []uint64) int {
	return len(hashes) - f.ContainsHashBatch(hashes, make([]bool, len(hashes)))
}

// work opens the filter, adds the hashes from the first that is not synced, and closes it. It stops at an error.
func (r request) work(t *testing.T, d *forgetful, hashes []uint64, synced *atomic.Int64, random *rand.Rand) error {
	f, err := r.openOn(d)
	if err != nil {
		return err
	}
	at := int(synced.Load())
	if n := absent(f, hashes[:at]); n > 0 {
		t.Fatalf("%d of %d synced keys are absent", n, at)
	}
	for at < len(hashes) && err == nil {
		var n int
		n, err = f.TryAddHashBatch(hashes[at:min(len(hashes), at+1+random.IntN(1<<random.IntN(10)))])
		at += n
		switch choice := random.IntN(4); {
		case err != nil:
		case choice == 0:
			err = f.Sync()
			if err == nil {
				synced.Store(int64(at))
			}
		case choice == 1:
			err = f.failure.Note(f.journal.Load().Flush())
		}
	}
	if err != nil {
		_, batchErr := f.TryAddHashBatch(hashes)
		for _, later := range []error{f.TryAddHash(hashes[0]), f.TryAddHash(1), batchErr, f.Sync(), f.Close()} {
			if !errors.Is(later, errFull) {
				t.Fatalf("after %q, a call gives %v", err, later)
			}
		}
		return err
	}
	err = f.Close()
	if err == nil {
		synced.Store(int64(at))
	}
	return err
}

type crash struct {
	disk   *forgetful
	synced int64
}

// crashes does the work, and returns what a kill and a power cut leave before each step, and after the last.
func (r request) crashes(t *testing.T, from crash, hashes []uint64, random *rand.Rand) (all []crash) {
	var synced atomic.Int64
	synced.Store(from.synced)
	d, luck := from.disk, rand.New(rand.NewPCG(random.Uint64(), 1))
	d.step = func() error {
		all = append(all, crash{d.afterKill(), synced.Load()}, crash{d.afterPowerCut(luck), synced.Load()}, crash{d.afterPowerCut(luck), synced.Load()})
		return nil
	}
	if err := errors.Join(r.work(t, d, hashes, &synced, random), d.step()); err != nil {
		t.Fatal(err)
	}
	if len(d.names) != 1 {
		t.Fatalf("a clean end leaves %d files", len(d.names))
	}
	return all
}

func TestPowerCutsLoseNoSyncedKey(t *testing.T) {
	eachRequest(t, func(t *testing.T, r request) {
		random, hashes, tried, folding := rand.New(rand.NewPCG(1, 1)), testkit.Hashes(1, 6000), 0, 0
		// Each crash is followed by a recovery, which checks the keys. Some recoveries add more, and crash at each step too.
		var explore func(from crash, depth int)
		explore = func(from crash, depth int) {
			end := min(len(hashes), int(from.synced)+[]int{len(hashes), 900, 100}[depth])
			for _, c := range r.crashes(t, from, hashes[:end], random) {
				tried++
				if c.disk.names["f.journal-old"] != nil {
					folding++
				}
				midRename := slices.ContainsFunc(c.disk.renames, func(r rename) bool { return r.from != "" && r.to != "" })
				if depth == 0 && midRename || depth < 2 && random.IntN(50_000/testkit.Scaled(100)) == 0 {
					explore(c, depth+1)
					continue
				}
				var synced atomic.Int64
				synced.Store(c.synced)
				if err := r.work(t, c.disk, hashes[:c.synced], &synced, random); err != nil {
					t.Fatalf("with %d keys synced: %v", c.synced, err)
				}
			}
		}
		explore(crash{disk: newForgetful()}, 0)
		t.Logf("%d crashes, %d of them during a fold", tried, folding)
		if folding == 0 {
			t.Error("no crash came during a fold")
		}
	})
}

var errFull = errors.New("no space left")

func TestAFullDiskIsAnErrorAndLosesNothingSynced(t *testing.T) {
	eachRequest(t, func(t *testing.T, r request) {
		hashes := testkit.Hashes(2, 2500)
		for failAt, reached := 0, true; reached; failAt += 10 / testkit.Scaled(10) {
			for _, passes := range []bool{true, false} {
				var synced atomic.Int64
				d, steps, random := newForgetful(), 0, rand.New(rand.NewPCG(2, 1))
				d.step = func() error {
					steps++
					if steps == failAt+1 || steps > failAt && !passes {
						return errFull
					}
					return nil
				}
				err := r.work(t, d, hashes, &synced, random)
				reached = steps > failAt
				if reached && !passes && !errors.Is(err, errFull) {
					t.Fatalf("step %d failed, and the error is %v", failAt, err)
				}
				for _, next := range []*forgetful{d.afterKill(), d.afterPowerCut(random)} {
					var kept atomic.Int64
					kept.Store(synced.Load())
					if err := r.work(t, next, hashes, &kept, random); err != nil {
						t.Fatalf("after step %d failed: %v", failAt, err)
					}
				}
			}
		}
	})
}

// A victim is this program again, which adds keys until it is killed.
const victimVariable = "BLOCKED_TEST_VICTIM"

func victimRequest(kind string) request {
	r := crashRequests[kind]
	r.pace = pace{time.Millisecond, 5 * time.Millisecond, 20_000}
	if kind == "fixed" {
		r.capacity, r.rate = 400_000, 0.01
	}
	return r
}

func TestMain(m *testing.M) {
	if order := os.Getenv(victimVariable); order != "" {
		fields := strings.SplitN(order, " ", 3)
		fmt.Println(fields[1])
		f, next := testkit.Must(victimRequest(fields[0]).lockAndOpen(fields[2])), testkit.Must(strconv.ParseUint(fields[1], 10, 64))
		for keys := make([]uint64, 50); ; {
			for range 1 + next%7 {
				for i := range keys {
					keys[i], next = next, next+1
				}
				testkit.Must(f.TryAddUint64Batch(keys))
			}
			fmt.Println(testkit.Must(next, f.Sync()))
		}
	}
	os.Exit(m.Run())
}

// An emulator cannot start this program again, and skips the tests that have this name.
func TestProcessIsKilled(t *testing.T) {
	for kind := range crashRequests {
		t.Run(kind, func(t *testing.T) {
			random, states := rand.New(rand.NewPCG(3, 1)), map[string]int{}
			var (
				path   string
				synced uint64
			)
			for round := range testkit.Scaled(100) {
				if round%20 == 0 {
					path, synced = filepath.Join(t.TempDir(), "seen"), 0
				}
				victim := exec.Command(testkit.Must(os.Executable()))
				victim.Env, victim.Stderr = append(os.Environ(), fmt.Sprint(victimVariable, "=", kind, " ", synced, " ", path)), os.Stderr
				said := bufio.NewScanner(testkit.Must(victim.StdoutPipe()))
				if err := victim.Start(); err != nil || !said.Scan() {
					t.Fatal("the victim does not start: ", err)
				}
				time.Sleep(time.Duration(random.Int64N(int64(100 * time.Microsecond << random.IntN(11)))))
				if err := victim.Process.Kill(); err != nil {
					t.Fatal(err)
				}
				before := synced
				for said.Scan() {
					synced = testkit.Must(strconv.ParseUint(said.Text(), 10, 64))
				}
				_ = victim.Wait() // it was killed
				if victim.ProcessState.ExitCode() == 2 {
					t.Fatal("the victim has panicked")
				}
				_, err := os.Stat(path + ".journal-old")
				states[map[bool]string{true: "recovering", false: "adding"}[synced == before]+map[bool]string{true: " and folding"}[err == nil]]++
				checkSaved(t, path, synced)
			}
			t.Log("killed while: ", states)
			f := testkit.Must(victimRequest(kind).lockAndOpen(path))
			if err := f.Close(); err != nil || len(testkit.Must(os.ReadDir(filepath.Dir(path)))) != 1 {
				t.Errorf("files are left, or %v", err)
			}
			checkSaved(t, path, synced)
		})
	}
}
