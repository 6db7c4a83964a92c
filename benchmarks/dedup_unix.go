//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"

	"github.com/blocked/blocked/benchmarks/internal/harness"
)

func init() { suites = append(suites, suite{"dedup", measureDedup}) }

// writeURLs makes the file "list", half of whose lines are repeats, and returns how many it has.
func (s *shell) writeURLs(r *harness.Run) int {
	lines, random := harness.Pick(r, 5e4, 2e6, int(2e7)), rand.New(rand.NewPCG(1, 1))
	s.writeLines("list", lines, func(buf []byte, i int) []byte {
		id := uint64(i / 2)
		if i%2 == 1 {
			id = random.Uint64N(id + 1)
		}
		return fmt.Appendf(buf, "https://example.com/%016x", id*0x9e3779b97f4a7c15)
	})
	return lines
}

func measureDedup(r *harness.Run) {
	s := newShell()
	defer os.RemoveAll(s.dir)
	lines := s.writeURLs(r)
	const work, plain, windowed = "Lines, half of them repeats", "blocked dedup", "blocked dedup --window 1h"
	names, commands := []string{plain, windowed}, map[string]string{plain: plain, windowed: windowed}
	for _, awk := range []string{"mawk", "gawk", "awk"} {
		if _, err := exec.LookPath(awk); err == nil && (awk != "awk" || len(names) == 2) {
			names, commands[awk] = append(names, awk), awk+` '!seen[$0]++'`
		}
	}
	var cases []harness.Case
	for _, name := range names {
		commands[name] += " list >/dev/null"
		cases = append(cases, s.timed(work, name, lines, commands[name]))
	}
	size := inWords(lines)
	r.Measure(size, 3, cases)
	for _, awk := range names[2:] {
		r.Faster(size, "`"+plain+"`, to "+awk, r.Time(size, work, plain), r.Time(size, work, awk), 5)
		r.Faster(size, "`"+windowed+"`, to "+awk, r.Time(size, work, windowed), r.Time(size, work, awk), harness.Unbounded)
	}
	for _, name := range names {
		s.notePeak(r, "`"+name+"`", commands[name])
	}
}
