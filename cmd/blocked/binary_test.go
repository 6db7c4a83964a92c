//go:build unix

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/blocked/blocked/internal/testkit"
)

// process is the built command, running, with pipes to it.
type process struct {
	*exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	pipe   io.Closer
	errors bytes.Buffer
}

func start(t *testing.T, line string) *process {
	p := &process{Cmd: exec.CommandContext(t.Context(), "sh", "-c", line)}
	p.in, p.Stderr = testkit.Must(p.StdinPipe()), &p.errors
	out := testkit.Must(p.StdoutPipe())
	p.out, p.pipe = bufio.NewReader(out), out
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

// ask sends a line, and waits for the answer while the input stays open.
func (p *process) ask(t *testing.T, line, want string) {
	t.Helper()
	testkit.Must(io.WriteString(p.in, line))
	if got, err := p.out.ReadString('\n'); got != want {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

func (p *process) end(t *testing.T, status int, want string) {
	t.Helper()
	_ = p.Wait()
	if got := p.ProcessState.ExitCode(); got != status || !strings.Contains(p.errors.String(), want) || want == "" && p.errors.Len() > 0 {
		t.Errorf("status %d and %q; want %d and %q", got, p.errors.String(), status, want)
	}
}

// buildBinary puts the command on the PATH. It is built for the host, since an emulated test cannot start a foreign program.
func buildBinary(t *testing.T) {
	// If the tests run as a background job, the command would inherit an ignored SIGINT. A handled one is reset.
	if signal.Ignored(os.Interrupt) {
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
		t.Cleanup(func() { signal.Ignore(os.Interrupt) })
	}
	dir := t.TempDir()
	build := exec.Command("go", "build", "-o", dir, ".")
	build.Env = append(os.Environ(), "GOARCH=", "GOOS="+runtime.GOOS)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

func TestBinary(t *testing.T) {
	buildBinary(t)
	list := numbered("key", 200_000)
	inTemp(t, "list", list, "out", "old")
	start(t, "gzip -c list | blocked build -o f").end(t, 0, "200000 keys")
	wantOldOutput := func(t *testing.T) {
		if left := testkit.Must(filepath.Glob(".*")); len(left) > 0 || string(testkit.Must(os.ReadFile("out"))) != "old" {
			t.Errorf("the old output changed, or files are left: %v", left)
		}
	}

	t.Run("answers at once", func(t *testing.T) {
		p := start(t, "exec blocked check f")
		p.ask(t, "key1\n", "key1\n")
		p.ask(t, "key2\r\n", "key2\r\n")
		_ = p.in.Close()
		p.end(t, 0, "")

		p = start(t, "exec blocked check f -q")
		testkit.Must(io.WriteString(p.in, "key1\n"))
		p.end(t, 0, "")
	})
	t.Run("closed pipe", func(t *testing.T) {
		start(t, "blocked check f list | head -1 >/dev/null").end(t, 0, "")
	})
	t.Run("interrupt", func(t *testing.T) {
		for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
			p := start(t, "exec blocked build -o out")
			testkit.Must(io.WriteString(p.in, strings.Repeat(list, 7))) // enough to be spooled, and so it has started
			_ = p.Process.Signal(signal)
			p.end(t, 2, "interrupted")
			wantOldOutput(t)
		}
	})
	t.Run("dedup saves its state", func(t *testing.T) {
		p := start(t, "exec blocked dedup --state seen")
		p.ask(t, "a\na\n", "a\n")
		_ = p.Process.Signal(os.Interrupt)
		p.end(t, 2, "interrupted")

		// Nobody reads its output, and then nobody ever will.
		p = start(t, "exec blocked dedup --state seen - list")
		p.ask(t, "a\nb\n", "b\n")
		_ = p.in.Close()
		testkit.Must(p.out.ReadString('\n'))
		_ = p.Process.Signal(syscall.SIGTERM)
		p.end(t, 2, "interrupted")
		start(t, "echo c | blocked dedup --state seen - list | head -1 >/dev/null").end(t, 0, "")

		p = start(t, "exec blocked dedup --state seen")
		p.ask(t, "a\nb\nc\nkey199999\n", "key199999\n")
		_ = p.in.Close()
		p.end(t, 0, "")
	})
	t.Run("a killed dedup is remembered", func(t *testing.T) {
		for i, flags := range []string{"", "--window 1h"} {
			state := fmt.Sprint("killed", i)
			p := start(t, "exec blocked dedup "+flags+" --state "+state)
			p.ask(t, "a\n", "a\n")
			for began := time.Now(); run([]string{"check", state, "--key", "a"}, nil, io.Discard, io.Discard) != 0; time.Sleep(20 * time.Millisecond) {
				if time.Since(began) > time.Minute {
					t.Fatal("the line is still not in the state")
				}
			}
			_ = p.Process.Kill()
			p.end(t, -1, "")
			if got := call(t, "a\nb\n", "dedup --state "+state, 0, ""); got != "b\n" {
				t.Errorf("%s: the next run prints %q", flags, got)
			}
			wantOldOutput(t)
		}
	})
	t.Run("no room for dedup's state", func(t *testing.T) {
		start(t, "ulimit -f 2500; exec blocked dedup --state full list >/dev/null").end(t, 2, "file too large")
		call(t, "", "verify full", 0, "ok")
	})
	t.Run("no room", func(t *testing.T) {
		start(t, "ulimit -f 100; exec blocked build list -o out").end(t, 2, "write out: file too large")
		start(t, "ulimit -f 100; exec blocked build list list list list list list -o out").end(t, 2, "temporary file")
		wantOldOutput(t)
	})
	t.Run("output is standard input", func(t *testing.T) {
		start(t, "exec blocked build -o out <out").end(t, 2, "also a list being read")
	})
	t.Run("filter cut short", func(t *testing.T) {
		for _, cut := range []int64{100, 300_000} {
			data := testkit.Must(os.ReadFile("f"))
			write(t, "g", string(data))
			p := start(t, "exec blocked check g")
			p.ask(t, "key1\n", "key1\n")
			if err := os.Truncate("g", int64(len(data))-cut); err != nil {
				t.Fatal(err)
			}
			_, _ = io.WriteString(p.in, list) // it stops reading
			p.end(t, 2, "cut short")
		}
	})
}
