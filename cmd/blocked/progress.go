package main

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/blocked/blocked/internal/build"
	"github.com/blocked/blocked/internal/mem"
)

// progress keeps one line of a terminal up to date. Elsewhere it prints nothing.
type progress struct {
	status     atomic.Pointer[func() string]
	quit, done chan struct{}
}

func startProgress(w io.Writer, status func() string) *progress {
	p := &progress{}
	p.show(status)
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return p
	}
	p.quit, p.done = make(chan struct{}), make(chan struct{})
	go func() {
		defer close(p.done)
		ticker := time.NewTicker(200 * time.Millisecond)
		defer ticker.Stop()
		for width := 0; ; {
			select {
			case <-ticker.C:
				line := (*p.status.Load())()
				width = max(width, len(line))
				fmt.Fprintf(w, "\r%-*s", width, line)
			case <-p.quit:
				fmt.Fprintf(w, "\r%*s\r", width, "")
				return
			}
		}
	}()
	return p
}

// show changes the source of the line, which is called from another goroutine.
func (p *progress) show(status func() string) { p.status.Store(&status) }

// stop clears the line. Further calls do nothing.
func (p *progress) stop() {
	if p.quit != nil {
		close(p.quit)
		<-p.done
		p.quit = nil
	}
}

func buildStatus(in *inputs, state *build.Progress) string {
	switch filled, total := state.Filled.Load(), state.Total.Load(); {
	case total == 0:
		return in.status()
	case filled == 0:
		return "filling"
	default:
		return fmt.Sprintf("filling: %d%%", 100*filled/total)
	}
}

func (in *inputs) status() string {
	read := in.read.Load()
	if in.size <= 0 {
		return "reading: " + mem.Size(uint64(read))
	}
	return fmt.Sprintf("reading: %s, %d%%", mem.Size(uint64(read)), 100*read/in.size)
}
