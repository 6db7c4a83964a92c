package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/benchmarks/internal/harness"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/testkit"
)

func init() { suites = append(suites, suite{"files", measureFiles}) }

const viaOpen, plainMapping = "Open", "a plain mapping"

// largeFile is a saved filter on the disk.
type largeFile struct {
	run        *harness.Run
	path, size string
	seed       uint64
}

func measureFiles(r *harness.Run) {
	dir := must(filepath.EvalSymlinks(must(os.MkdirTemp("", "benchmarks"))))
	defer os.RemoveAll(dir)
	bytes := harness.Pick[uint64](r, 8<<20, 512<<20, 2<<30)
	f := newLargeFile(r, filepath.Join(dir, "large"), bytes)
	f.measureBytesRead()
	f.measureCold()
	f.measureWarm()
	check(os.Remove(f.path))

	// These hold two filters at once, or three.
	f = newLargeFile(r, filepath.Join(dir, "half"), bytes/2)
	f.measurePreload()
	f.measureService()
	f.measurePauses()
}

func newLargeFile(r *harness.Run, path string, bytes uint64) *largeFile {
	filter := must(blocked.NewFromPlan(must(blocked.PlanForBytes(bytes*8/10, bytes))))
	f := &largeFile{run: r, path: path, size: mem.Size(bytes)}
	for range bytes >> 20 {
		filter.AddHashBatch(f.hashes(50_000))
	}
	check(filter.WriteFile(path))
	debug.FreeOSMemory()
	return f
}

// hashes never gives the same ones twice.
func (f *largeFile) hashes(n int) []uint64 {
	f.seed++
	return testkit.Hashes(f.seed, n)
}

// open opens the file by Open, or as a mapping that gets no advice.
func (f *largeFile) open(way string, opts ...blocked.Option) (m *blocked.Mapped, release func()) {
	if way == viaOpen {
		m = must(blocked.Open(f.path, opts...))
		return m, func() { check(m.Close()) }
	}
	file := must(os.Open(f.path))
	defer file.Close()
	data := must(unix.Mmap(int(file.Fd()), 0, int(must(file.Stat()).Size()), unix.PROT_READ, unix.MAP_SHARED))
	return must(blocked.View(data, opts...)), func() { check(unix.Munmap(data)) }
}

// evict waits for the reads in flight, whose pages cannot be dropped.
func (f *largeFile) evict() {
	for range 100 {
		testkit.Evict(f.path)
		if cached, _ := testkit.CachedPages(f.path); cached == 0 {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// procNumber returns the number after a label in a file of /proc/self.
func procNumber(file, label string) float64 {
	_, rest, _ := strings.Cut(string(must(os.ReadFile("/proc/self/"+file))), "\n"+label+":")
	return must(strconv.ParseFloat(strings.Fields(rest)[0], 64))
}

func probeSingly(m *blocked.Mapped, hashes []uint64) {
	for i, hash := range hashes {
		found[i%len(found)] = m.ContainsHash(hash)
	}
}

func probeInBatch(m *blocked.Mapped, hashes []uint64) {
	m.ContainsHashBatch(hashes, make([]bool, len(hashes)))
}

func (f *largeFile) measureBytesRead() {
	keys := harness.Pick(f.run, 20, 2500, 10_000)
	perKey := func(way string, rounds int, probe func(*blocked.Mapped, []uint64)) float64 {
		f.evict()
		before := procNumber("io", "read_bytes")
		m, release := f.open(way)
		for range rounds {
			probe(m, f.hashes(keys))
			f.evict()
		}
		release()
		return (procNumber("io", "read_bytes") - before) / float64(rounds*keys) / 1024
	}
	f.run.Notes = append(f.run.Notes, fmt.Sprintf(
		"%d keys on a cold file of %s read %.1f KiB each when probed singly, and %.1f KiB in a batch. A plain mapping reads %.0f KiB.",
		keys, f.size, perKey(viaOpen, 1, probeSingly), perKey(viaOpen, 1, probeInBatch), perKey(plainMapping, 1, probeInBatch)))
	f.run.Notes = append(f.run.Notes, fmt.Sprintf(
		"If the file is dropped from memory after each %d keys, five times over, they read %.1f KiB each singly, and %.1f KiB in batches.",
		keys, perKey(viaOpen, 5, probeSingly), perKey(viaOpen, 5, probeInBatch)))
}

func (f *largeFile) measureCold() {
	const batch, single, verify, warming = "A batch of 2,000 keys, cold", "2,000 single probes, cold", "Verify, cold", "Time until warm, under full load"
	var (
		cases   []harness.Case
		m       *blocked.Mapped
		release = func() {}
	)
	add := func(work string, keys int, pass func()) {
		for _, way := range []string{viaOpen, plainMapping} {
			cases = append(cases, harness.Case{Work: work, Filter: harness.Filter{Name: way}, Keys: keys, Pass: pass, Uncounted: true, Prepare: func() {
				release()
				// A virtual machine is slow to give back memory that has lain free. This way, both find it in use.
				if keys > 2000 {
					for range 2 {
						f.evict()
						m, release = f.open(way)
						check(m.Verify())
						release()
					}
				}
				f.evict()
				m, release = f.open(way)
			}})
		}
	}
	add(batch, 2000, func() { probeInBatch(m, f.hashes(2000)) })
	add(single, 2000, func() { probeSingly(m, f.hashes(2000)) })
	pages := int(must(os.Stat(f.path)).Size()) / os.Getpagesize()
	add(verify, pages, func() { check(m.Verify()) })
	add(warming, pages, func() { f.probeUntilWarm(m) })
	f.run.Measure(f.size, 5, cases)
	release()

	time := func(work, way string) float64 { return f.run.Time(f.size, work, way) }
	f.run.Faster(f.size, batch+", to "+plainMapping, time(batch, viaOpen), time(batch, plainMapping), 20)
	f.run.Faster(f.size, single+", to "+plainMapping, time(single, viaOpen), time(single, plainMapping), 1)
	f.run.AtMost(f.size, verify+", to "+plainMapping, time(verify, viaOpen), time(verify, plainMapping), 1.2)
	f.run.AtMost(f.size, warming+", to "+plainMapping, time(warming, viaOpen), time(warming, plainMapping), 2)
}

// probeUntilWarm probes singly on every core, until 99% of the file is in memory.
func (f *largeFile) probeUntilWarm(m *blocked.Mapped) {
	var (
		warm    atomic.Bool
		probing sync.WaitGroup
	)
	for range runtime.GOMAXPROCS(0) {
		probing.Go(func() {
			for !warm.Load() {
				m.ContainsHash(rand.Uint64())
			}
		})
	}
	for !warm.Load() {
		time.Sleep(50 * time.Millisecond)
		cached, all := testkit.CachedPages(f.path)
		warm.Store(cached >= all*99/100)
	}
	probing.Wait()
}

// probeCases time single probes and batches.
func (f *largeFile) probeCases(name string, m *blocked.Mapped, single, batch string) []harness.Case {
	hashes := f.hashes(harness.Pick(f.run, 4096, 1<<17, 1<<19))
	return []harness.Case{
		{Work: single, Filter: harness.Filter{Name: name}, Keys: len(hashes), Pass: func() { probeSingly(m, hashes) }},
		{Work: batch, Filter: harness.Filter{Name: name}, Keys: len(hashes), Pass: func() {
			for part := range slices.Chunk(hashes, len(found)) {
				m.ContainsHashBatch(part, found)
			}
		}},
	}
}

func (f *largeFile) measureWarm() {
	const single, batch = "Single probes, warm", "Batches, warm"
	f.evict()
	// The plain mapping comes first, and so decides how the pages lie in memory, for both.
	plain, releasePlain := f.open(plainMapping, blocked.WithPreload())
	defer releasePlain()
	m, release := f.open(viaOpen)
	defer release()
	for range 100 { // this maps the pages
		probeInBatch(m, f.hashes(harness.Pick(f.run, 100, 5000, 20_000)))
	}
	f.run.Measure(f.size, 61, slices.Concat(f.probeCases(viaOpen, m, single, batch), f.probeCases(plainMapping, plain, single, batch)))
	for _, work := range []string{single, batch} {
		f.run.AtMost(f.size, work+", to "+plainMapping, f.run.Time(f.size, work, viaOpen), f.run.Time(f.size, work, plainMapping), 1.05)
	}
}

func (f *largeFile) measurePreload() {
	const single, batch, preloaded, private = "Single probes after WithPreload", "Batches after WithPreload", "WithPreload", "a private copy"
	f.evict()
	m, release := f.open(viaOpen, blocked.WithPreload())
	defer release()
	huge := procNumber("smaps_rollup", "FilePmdMapped")
	copied, releaseCopy := f.open(viaOpen, blocked.WithPrivateCopy())
	defer releaseCopy()
	f.run.Measure(f.size, 31, slices.Concat(f.probeCases(preloaded, m, single, batch), f.probeCases(private, copied, single, batch)))
	for _, work := range []string{single, batch} {
		f.run.AtMost(f.size, work+", to "+private, f.run.Time(f.size, work, preloaded), f.run.Time(f.size, work, private), 1.3)
	}
	f.run.Notes = append(f.run.Notes, fmt.Sprintf("Of the preloaded file of %s, %s lay on huge pages.", f.size, mem.Size(uint64(huge)<<10)))
}
