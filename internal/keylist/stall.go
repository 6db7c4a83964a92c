package keylist

import (
	"errors"
	"io"
	"time"
)

// patience is how long a slow pipe may take to give a whole sample, when somebody waits for answers.
const patience = 200 * time.Millisecond

var errStalled = errors.New("no input before the deadline")

// hurried is a reader that returns errStalled once, at a deadline, and loses no input by that.
type hurried struct {
	src      io.Reader
	deadline <-chan time.Time // nil once it has passed, or no longer counts
	pending  chan readResult  // a read that is under way
	left     readResult
}

type readResult struct {
	data []byte
	err  error
}

func (h *hurried) Read(p []byte) (int, error) {
	if len(h.left.data) == 0 && h.left.err == nil {
		if h.pending == nil && h.deadline == nil {
			return h.src.Read(p)
		}
		if h.pending == nil {
			h.pending = make(chan readResult, 1)
			go func(buf []byte, done chan<- readResult) {
				n, err := h.src.Read(buf)
				done <- readResult{buf[:n], err}
			}(make([]byte, min(len(p), sampleSize/2)), h.pending)
		}
		select {
		case h.left = <-h.pending:
			h.pending = nil
		case <-h.deadline:
			h.deadline = nil
			return 0, errStalled
		}
	}
	n := copy(p, h.left.data)
	h.left.data = h.left.data[n:]
	if len(h.left.data) > 0 {
		return n, nil
	}
	return n, h.left.err
}
