//go:build linux

package main

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

func TestHarmNothing(t *testing.T) {
	buildBinary(t)
	inTemp(t, "list", "a\nb\n", "log", "old\n", "secret", strings.Repeat("ab", 16))
	start(t, "ln -s /dev/stdout link && mkfifo fifo && mkdir ranges && blocked build list -o f").end(t, 0, "2 keys")
	write(t, "ranges/00000", strings.Repeat("A", 35)+":1\n")

	for _, c := range []struct{ line, file, want string }{
		{"build list -o /dev/stdout >>log", "log", "open as a stream"},
		{"build list -o link >>log", "log", "open as a stream"},
		{"build list -o log >>log", "log", "open as a stream"},
		{"merge f f -o /dev/fd/3 3>>log", "log", "open as a stream"},
		{"shrink f -o /proc/self/fd/3 3<>log", "log", "open as a stream"},
		{"dedup list --state /dev/fd/3 3>>log", "log", "open as a stream"},
		{"check f list >>list", "list", "also a list"},
		{"check f <list >>list", "list", "also a list"},
		{"check f ranges >>ranges/00000", "ranges/00000", "also a list"},
		{"check f list -c >>f", "f", "also a filter"},
		{"dedup list >>list", "list", "also a list"},
		{"dedup <list >>list", "list", "also a list"},
		{"dedup list --secret-file secret >>secret", "secret", "also the secret"},
	} {
		t.Run(c.line, func(t *testing.T) {
			before := string(testkit.Must(os.ReadFile(c.file)))
			defer write(t, c.file, before)
			start(t, "ulimit -f 100; exec blocked "+c.line).end(t, 2, c.want)
			if string(testkit.Must(os.ReadFile(c.file))) != before {
				t.Errorf("%s changed", c.file)
			}
		})
	}
	t.Run("standard error", func(t *testing.T) {
		start(t, "blocked build list -o /dev/stderr 2>errors; cat errors >&2").end(t, 0, "also standard error")
	})
	t.Run("harmless", func(t *testing.T) {
		start(t, "blocked build list -o /dev/stdout >new && blocked check new -q -k a").end(t, 0, "2 keys")
		start(t, "cp list copy && blocked check f copy -c >>copy && blocked dedup </dev/null >/dev/null").end(t, 0, "")
	})
	t.Run("ignored signals", func(t *testing.T) {
		p := start(t, "trap '' INT HUP; exec blocked dedup")
		for _, s := range []os.Signal{os.Interrupt, syscall.SIGHUP} {
			p.ask(t, s.String()+"\n", s.String()+"\n")
			_ = p.Process.Signal(s)
		}
		for _, line := range testkit.Keys("key", 100) {
			p.ask(t, string(line)+"\n", string(line)+"\n")
		}
		_ = p.in.Close()
		p.end(t, 0, "")
	})
	for _, line := range []string{"build list -o out", "check f list", "dedup list"} {
		t.Run("wait for a secret in "+line, func(t *testing.T) {
			p := start(t, "exec blocked "+line+" --secret-file fifo")
			fifo := testkit.Must(os.OpenFile("fifo", os.O_WRONLY, 0)) // returns once the command has opened it
			defer fifo.Close()
			_ = p.Process.Signal(syscall.SIGTERM)
			p.end(t, 2, "interrupted")
		})
	}
}
