package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/testkit"
	"github.com/blocked/blocked/window"
)

func TestDedup(t *testing.T) {
	// This is more lines than the first stage or window holds.
	first, more := numbered("a", 250_000), numbered("b", 1000)
	for _, flags := range []string{"", "--window 1d"} {
		inTemp(t)
		dedup := func(stdin, line, want string) {
			t.Helper()
			if got := call(t, stdin, line, 0, ""); got != want {
				t.Errorf("%s: got %d bytes, want %d: %.40q", line, len(got), len(want), got)
			}
		}
		dedup("b\n\nB\r\nb\r\n\n# c\nb\nlast", "dedup "+flags, "b\n\nB\r\n# c\nlast\n")
		dedup("b\nB\n", "dedup --ignore-case "+flags, "b\n")
		dedup(first+first, "dedup --fp-rate 1e-9 --state s "+flags, first)
		dedup(more+first+more, "dedup --state s", more)
		call(t, first+more, "check s -c", 0, "251000")
		call(t, "", "verify s --probes 1000", 0, "ok")
		if r := decode[infoReport](t, call(t, "", "info s --json", 0, "")); r.TargetRate != 1e-9 || r.Rate > 1e-9 || r.Health != "ok" || r.Parts < 2 {
			t.Errorf("info: %+v", r)
		}
		call(t, "", "dedup --state s --fp-rate 1e-10", 2, "rate of 1e-09")
		call(t, "", "dedup --state s --window 1h", 2, "--window")
		call(t, "", "dedup --state s --ignore-case", 2, "letter case")
		call(t, "", "dedup --state s s", 2, "also a list")
		call(t, "", "dedup --state s --max-memory 1MB", 2, "")
		call(t, "", "dedup --state=", 2, "must name a file")
		call(t, numbered("a", 300_000), "dedup --fp-rate 1e-13 "+flags, 2, "64-bit hashes")
		out := testkit.Must(os.OpenFile("s", os.O_WRONLY|os.O_APPEND, 0))
		if run([]string{"dedup", "--state", "s"}, strings.NewReader("new\n"), out, io.Discard) != 2 || out.Close() != nil {
			t.Error("the state was taken as the output")
		}
		if state := testkit.Must(os.ReadFile("s")); flags != "" {
			first := testkit.Must(container.Peek(bytes.NewReader(state)))
			write(t, "cut", string(state[:first.FileSize()]))
			call(t, "", "verify cut", 2, "should have")
		}
		call(t, "", "merge s -o m", 2, "only on blocked")
		call(t, numbered("a", 800_000), "dedup --max-memory 3MB "+flags, 2, "--max-memory")
	}
	call(t, "a\n", "build -o f", 0, "")
	call(t, "a\n", "dedup --state f", 2, "not a state")
	for _, flag := range []string{"--window 5", "--window -1s", "--window 0d", "--max-memory 0", "--max-memory 1e99GB"} {
		call(t, "", "dedup "+flag, 2, "such as")
	}
}

func TestDedupForgets(t *testing.T) {
	inTemp(t)
	for age, want := range map[time.Duration]string{time.Minute: "", 2 * time.Hour: "a\n"} {
		f := testkit.Must(window.New(10, 1e-6, time.Hour, window.WithClock(func() time.Time { return time.Now().Add(-age) })))
		f.AddString("a")
		write(t, "s", string(testkit.Must(f.MarshalBinary())))
		call(t, "", "dedup --state s", 2, "not a state")
		if err := f.SetMetadata(map[string]string{container.MetaTotalRate: "2e-6"}); err != nil {
			t.Fatal(err)
		}
		write(t, "s", string(testkit.Must(f.MarshalBinary())))
		if got := call(t, "a\na\n", "dedup --state s", 0, ""); got != want {
			t.Errorf("after %v: got %q", age, got)
		}
	}
}

type fullAfter struct {
	bytes.Buffer
	room int
}

func (w *fullAfter) Write(p []byte) (int, error) {
	n, _ := w.Buffer.Write(p[:min(len(p), w.room-w.Len())])
	if n < len(p) {
		return n, errors.New("no room")
	}
	return n, nil
}

func TestDedupRecordsOnlyWhatItWrote(t *testing.T) {
	list := numbered("key", 60_000)
	for _, flags := range []string{"", "--window=1h"} {
		for _, room := range []int{0, 4, 5, 300_001} {
			inTemp(t)
			out := &fullAfter{room: room}
			status := run(strings.Fields("dedup --fp-rate 1e-9 --state s "+flags), strings.NewReader(list), out, io.Discard)
			whole := out.String()[:strings.LastIndexByte(out.String(), '\n')+1]
			if rest := call(t, list, "dedup --state s", 0, ""); status != 2 || whole+rest != list {
				t.Error(fmt.Sprint(flags, " with room for ", room), status, len(whole), len(rest))
			}
		}
	}
}
