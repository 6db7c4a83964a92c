//go:build unix

package main

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/blocked/blocked/benchmarks/internal/harness"
)

func init() { suites = append(suites, suite{"command", measureCommand}) }

// shell runs command lines in a folder that holds the built command, and notes their peak memory.
type shell struct {
	dir  string
	peak map[string]float64 // MiB
}

func newShell() *shell {
	s := &shell{must(os.MkdirTemp("", "benchmarks")), map[string]float64{}}
	build := exec.Command("go", "build", "-o", s.dir, "./cmd/blocked")
	build.Dir, build.Stderr = "..", os.Stderr
	check(build.Run())
	return s
}

func (s *shell) run(line string) {
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "LC_ALL=C", "PATH="+s.dir+":"+os.Getenv("PATH"))
	if out, err := cmd.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%s: %v: %s", line, err, out))
	}
	unit := 1024.0
	if runtime.GOOS == "darwin" {
		unit = 1
	}
	s.peak[line] = max(s.peak[line], float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*unit/(1<<20))
}

// timed returns the case of a command line that reads that many lines.
func (s *shell) timed(work, name string, lines int, line string) harness.Case {
	return harness.Case{Work: work, Filter: harness.Filter{Name: name}, Keys: lines, Pass: func() { s.run(line) }, Uncounted: true}
}

// writeLines makes a file whose line i is what line appends.
func (s *shell) writeLines(name string, lines int, line func(buf []byte, i int) []byte) {
	file := must(os.Create(filepath.Join(s.dir, name)))
	w := bufio.NewWriterSize(file, 1<<20)
	for i := range lines {
		must(w.Write(append(line(w.AvailableBuffer(), i), '\n')))
	}
	check(w.Flush())
	check(file.Sync())
	check(file.Close())
}

// inWords gives a number of lines as the manual writes it.
func inWords(lines int) string {
	if lines < 1e6 {
		return fmt.Sprint(lines, " lines")
	}
	return fmt.Sprintf("%g million lines", float64(lines)/1e6)
}

func (s *shell) notePeak(r *harness.Run, of, line string) {
	r.Notes = append(r.Notes, fmt.Sprintf("Peak resident memory of %s: %.0f MiB.", of, s.peak[line]))
}

func measureCommand(r *harness.Run) {
	s := newShell()
	defer os.RemoveAll(s.dir)
	lines, random := harness.Pick(r, 5e4, 5e6, int(5e7)), rand.NewChaCha8([32]byte{})
	var digest [20]byte
	s.writeLines("list", lines, func(buf []byte, _ int) []byte {
		must(random.Read(digest[:]))
		return hex.AppendEncode(buf, digest[:])
	})
	s.run(fmt.Sprintf("head -%d list >tenth && head -%d list >few && blocked build list -o filter", lines/10, lines/50))

	const (
		size                                = "Lines of 40 hex digits"
		wc, sized, unsized, piped, checking = "`wc -l`", "`build --capacity`", "`build`", "`build` from a pipe", "`check -c`"
		grep, both                          = "`grep -Fxf`", "`build` and then `check`"
	)
	whole, tenth, few := inWords(lines), inWords(lines/10), inWords(lines/50)
	commands := map[string]string{
		sized: fmt.Sprint("blocked build list -o out --capacity ", lines), unsized: "blocked build list -o out", piped: "cat list | blocked build -o out",
		grep: "grep -cFxf few few", both: "blocked build few -o small && blocked check -c small few",
	}
	r.Measure(size, 5, []harness.Case{
		s.timed(whole, wc, lines, "wc -l list"),
		s.timed(whole, sized, lines, commands[sized]),
		s.timed(whole, unsized, lines, commands[unsized]),
		s.timed(whole, piped, lines, commands[piped]),
		s.timed(whole, checking, lines, "blocked check -c filter list"),
		s.timed(tenth, unsized, lines/10, "blocked build tenth -o small"),
		s.timed(few, grep, lines/50, commands[grep]),
		s.timed(few, both, lines/50, commands[both]),
	})
	r.Faster(size, both+" on "+few+", to "+grep, r.Time(size, few, both), r.Time(size, few, grep), harness.Unbounded)
	toWC := func(name string, bound float64) {
		r.AtMost(size, name+" on "+whole+", to counting them with "+wc, r.Time(size, whole, name), r.Time(size, whole, wc), bound)
	}
	toWC(sized, 5)
	toWC(unsized, 8)
	toWC(piped, harness.Unbounded)
	toWC(checking, 5)
	r.Internally(func() {
		r.AtMost(size, unsized+" on "+whole+", to "+tenth, 10*r.Time(size, whole, unsized), r.Time(size, tenth, unsized), 12)
	})

	for _, name := range []string{both, grep} {
		s.notePeak(r, name+" on "+few, commands[name])
	}
	r.Notes = append(r.Notes, fmt.Sprintf("The filter of %s takes %.0f MiB.", whole, float64(must(os.Stat(filepath.Join(s.dir, "filter"))).Size())/(1<<20)))
	for _, name := range []string{sized, unsized, piped} {
		s.notePeak(r, name+" on "+whole, commands[name])
	}
}
