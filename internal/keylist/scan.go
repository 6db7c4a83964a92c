package keylist

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/blocked/blocked/internal/errs"
)

// maxWorkers bounds the memory in flight. One reader cannot feed more.
const maxWorkers = 32

// Scan reads the lists, once. For each batch it calls work, on any of several goroutines,
// and then emit, in order and on the caller's. Both get the same T, which later batches reuse.
//
// It stops at the first error, having emitted the lines before it. It returns when the context ends even if
// a source is waiting for input; no call of work or emit outlives it.
func Scan[T any](lists *Lists, work func(*Batch, *T), emit func(*Batch, *T) error) (Summary, error) {
	ctx, cancel := context.WithCancel(lists.ctx)
	o, opened := lists.options, lists.opened
	lists.ctx, lists.opened = ctx, nil
	var working sync.WaitGroup
	defer working.Wait()
	defer cancel()

	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	results := make([]T, 2*workers+2)
	free, todo, ordered := make(chan *job, len(results)), make(chan *job, len(results)), make(chan *job, len(results))
	for slot := range results {
		free <- &job{slot: slot, done: make(chan struct{}, 1)}
	}
	go (&feeder{lists, free, todo, ordered}).feedAll(opened)
	for range workers {
		working.Add(1)
		go func() {
			defer working.Done()
			for j, _ := receive(ctx, todo); j != nil; j, _ = receive(ctx, todo) {
				if !j.parsed {
					j.parseLines(j.chunk)
				}
				if len(j.Keys) > 0 {
					work(&j.Batch, &results[j.slot])
				}
				j.done <- struct{}{}
			}
		}()
	}

	t := totals{Summary: Summary{Format: o.Format, DigestLen: o.DigestLen}}
	for {
		select {
		case <-ctx.Done():
			return Summary{}, ctx.Err()
		case j, more := <-ordered:
			if !more {
				return t.summary(), ctx.Err()
			}
			if _, err := receive(ctx, j.done); err != nil {
				return Summary{}, err
			}
			if err := t.add(j, func() error { return emit(&j.Batch, &results[j.slot]) }); err != nil {
				return Summary{}, err
			}
			free <- j
		}
	}
}

func receive[T any](ctx context.Context, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
		return value, nil
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

// totals adds up the jobs, in order, and so knows the real line numbers.
type totals struct {
	Summary
	line  uint64 // lines of the current source before this job
	noted [remarks]Skip
}

func (t *totals) add(j *job, emit func() error) error {
	if j.wholeErr != nil {
		return fmt.Errorf("%s: %w", j.source, errs.WithoutPath(j.wholeErr))
	}
	if j.first {
		t.line = 0
	}
	place := func(line int) string { return fmt.Sprintf("%s:%d", j.source, t.line+uint64(line)) }
	if t.DigestLen == 0 {
		t.DigestLen = j.DigestLen
	} else if j.digestAt > 0 && j.DigestLen != t.DigestLen {
		return fmt.Errorf("%s: %w", place(j.digestAt), otherDigest(j.DigestLen, t.DigestLen))
	}
	if len(j.Keys) > 0 {
		if err := emit(); err != nil {
			return err
		}
	}
	switch {
	case j.err != nil:
		return fmt.Errorf("%s: %w", place(j.lines), j.err)
	case j.readErr != nil:
		return fmt.Errorf("%s: %w", place(j.lines+1), errs.WithoutPath(j.readErr))
	case j.warning != "":
		t.Warnings = append(t.Warnings, j.source+": "+j.warning)
	}
	for r, noted := range j.noted {
		if t.noted[r].Count == 0 && noted.count > 0 {
			t.noted[r].First = place(noted.firstLine)
		}
		t.noted[r].Count += uint64(noted.count)
	}
	t.line += uint64(j.lines)
	t.Lines += uint64(j.lines)
	t.Keys += uint64(len(j.Keys))
	return nil
}

func (t *totals) summary() Summary {
	for r, skip := range t.noted {
		skip.Reason, skip.Routine = remarkText[r], remark(r) < firstSurprise
		switch {
		case skip.Count == 0:
		case remark(r) < firstWarning:
			t.Skipped = append(t.Skipped, skip)
		case t.Format == CSV, remark(r) == cutKey:
			t.Warnings = append(t.Warnings, fmt.Sprintf("%d keys (first at %s) %s", skip.Count, skip.First, skip.Reason))
		default:
			t.Warnings = append(t.Warnings, fmt.Sprintf("%d keys (first at %s) %s, and --format lines keeps them without this warning", skip.Count, skip.First, skip.Reason))
		}
	}
	return t.Summary
}
