//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/benchmarks/internal/harness"
	"github.com/blocked/blocked/benchmarks/internal/keys"
	"github.com/blocked/blocked/durable"
	"github.com/blocked/blocked/internal/mem"
)

// A restart is timed in a process of its own, which ends as a kill does: with no Close.
const restartVariable = "BLOCKED_BENCHMARK_RESTART"

func init() {
	suites = append(suites, suite{"durable", measureDurable})
	switch work, path, _ := strings.Cut(os.Getenv(restartVariable), " "); work {
	case "read":
		must(blocked.ReadFile(path))
	case "open":
		must(durable.Open(path, 1, onePercent))
	case "fill", "flood":
		fillJournal(path, work == "flood")
	default:
		return
	}
	os.Exit(0)
}

func inProcess(work, path string) {
	cmd := exec.Command(must(os.Executable()))
	cmd.Env, cmd.Stderr = append(os.Environ(), restartVariable+"="+work+" "+path), os.Stderr
	check(cmd.Run())
}

func fileSize(path string) uint64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return uint64(info.Size())
}

// fillJournal adds keys until a fold is nearly due. With flood, it goes on during the fold, until adds are about to wait or the fold has ended.
func fillJournal(path string, flood bool) {
	f, fresh, due := must(durable.Open(path, 1, onePercent)), newHashes(), fileSize(path)/10*95/100
	add := func() { must(f.TryAddHashBatch(fresh.next())) }
	for fileSize(path+".journal") < due {
		add()
	}
	for tries := due / 8 / keys.Batch; flood && tries > 0 && fileSize(path+".journal-old") == 0; tries-- {
		add()
	}
	for flood && fileSize(path+".journal") < 5*due && fileSize(path+".journal-old") > 0 {
		add()
	}
}

// hashSource gives batches of hashes, and never the same ones twice.
type hashSource struct {
	random *rand.PCG
	batch  []uint64
}

func newHashes() hashSource {
	return hashSource{rand.NewPCG(rand.Uint64(), 1), make([]uint64, keys.Batch)}
}

func (s hashSource) next() []uint64 {
	for i := range s.batch {
		s.batch[i] = s.random.Uint64()
	}
	return s.batch
}

func measureDurable(r *harness.Run) {
	s := newShell()
	defer os.RemoveAll(s.dir)
	bytes := harness.Pick[uint64](r, 1<<20, 256<<20, 1<<30)
	size, path, capacity := "A filter of "+mem.Size(bytes), filepath.Join(s.dir, "seen"), uint64(float64(bytes)*8/9.95)
	measureDurableAdds(r, size, path, capacity)
	debug.FreeOSMemory()
	measureRestarts(r, size, path)
	check(os.Remove(path))

	lines := s.writeURLs(r)
	const work, plain, kept = "dedup", "without a state", "--state"
	r.Measure(size, 5, []harness.Case{
		s.timed(work, plain, lines, "blocked dedup list >/dev/null"),
		s.timed(work, kept, lines, "rm -f state; blocked dedup --state state list >/dev/null"),
	})
	r.AtMost(size, "`dedup --state` on "+inWords(lines)+", to `dedup` alone", r.Time(size, work, kept), r.Time(size, work, plain), 1.3)
}

func measureDurableAdds(r *harness.Run, size, path string, capacity uint64) {
	const (
		burst, steady, saving = "Test and add new hashes, between folds", "Test and add new hashes, through folds", "Keep 10,000 new keys"
		inMemory, onDisk      = "Concurrent", "durable"
	)
	c, f, fresh := must(blocked.NewConcurrent(capacity, onePercent)), must(durable.Open(path, capacity, onePercent)), newHashes()
	adds := func(work string, batches int, prepare func()) []harness.Case {
		each := func(name string, add func([]uint64)) harness.Case {
			return harness.Case{Work: work, Filter: harness.Filter{Name: name}, Keys: keys.Batch, Passes: batches, Uncounted: true, Prepare: prepare, Pass: func() { add(fresh.next()) }}
		}
		return []harness.Case{
			each(inMemory, func(hashes []uint64) { c.TestAndAddHashBatch(hashes, found) }),
			each(onDisk, func(hashes []uint64) { must(f.TryTestAndAddHashBatch(hashes, found)) }),
		}
	}
	// A fold is due after capacity / 64 keys. The first round also brings in the filters' pages.
	perFold := int(capacity / 64 / keys.Batch)
	r.Measure(size, 7, adds(burst, perFold/8, func() { check(f.Sync()) }))
	r.Measure(size, 5, []harness.Case{
		{Work: saving, Filter: harness.Filter{Name: onDisk}, Keys: 10_000, Uncounted: true, Pass: func() { check(f.Sync()) }, Prepare: func() {
			for range 5 {
				must(f.TryAddHashBatch(fresh.next()[:2000]))
			}
		}},
		{Work: saving, Filter: harness.Filter{Name: inMemory}, Keys: 10_000, Uncounted: true, Pass: func() { check(c.WriteFile(path + "-whole")) }},
	})
	r.Measure(size, 3, adds(steady, 12*perFold, func() {
		check(f.Close()) // no fold may run on into the other's turn
		f = nil
		debug.FreeOSMemory()
		f = must(durable.Open(path, capacity, onePercent))
	}))
	check(f.Close())
	check(os.RemoveAll(path + "-whole"))

	r.AtMost(size, "Testing and adding new hashes between folds, to `blocked.Concurrent`", r.Time(size, burst, onDisk), r.Time(size, burst, inMemory), 1.5)
	r.AtMost(size, "The same without a pause, through several folds", r.Time(size, steady, onDisk), r.Time(size, steady, inMemory), 1.5)
	r.Faster(size, "`Sync` after 10,000 adds, to `WriteFile`", r.Time(size, saving, onDisk), r.Time(size, saving, inMemory), 100)
	if ns := r.Time(size, steady, onDisk); ns > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("Through folds it takes %.0f million new keys a second. That `Sync` takes %.1f ms, and `WriteFile` %.1f s.",
			1e3/ns, r.Time(size, saving, onDisk)/100, r.Time(size, saving, inMemory)/1e5))
	}
}

func measureRestarts(r *harness.Run, size, path string) {
	for _, kill := range [][2]string{{"fill", "just before a fold"}, {"flood", "late in a fold that adds outran"}} {
		inProcess(kill[0], path)
		journals, work := fileSize(path+".journal")+fileSize(path+".journal-old"), "Restart after a kill "+kill[1]
		each := func(name string) harness.Case {
			return harness.Case{Work: work, Filter: harness.Filter{Name: name}, Keys: int(fileSize(path)), Uncounted: true, Pass: func() { inProcess(name, path) }}
		}
		r.Measure(size, 5, []harness.Case{each("read"), each("open")})
		r.AtMost(size, "Restarting after a kill "+kill[1]+", to `ReadFile`", r.Time(size, work, "open"), r.Time(size, work, "read"), 2)
		r.Notes = append(r.Notes, fmt.Sprintf("The kill %s left %s of journal, and the restart takes %.1f s.",
			kill[1], mem.Size(journals), r.Time(size, work, "open")*float64(fileSize(path))/1e9))
	}
}
