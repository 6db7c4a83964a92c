package keylist

import (
	"context"
	"runtime"
	"sync"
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
	go (&feeder{Lists: lists, free: free, todo: todo, ordered: ordered}).feedAll(opened)
	for range workers {
		working.Add(1)
		go func() {
			defer working.Done()
			for j, _ := receive(ctx, todo); j != nil; j, _ = receive(ctx, todo) {
				if !j.parsed {
					j.parseLines(j.chunk)
				}
				if j.hasWork() {
					work(&j.Batch, &results[j.slot])
				}
				j.done <- struct{}{}
			}
		}()
	}

	t := totals{Summary: Summary{Format: o.formatName(), KeyFormat: lists.KeyFormat()}}
	for {
		select {
		case <-ctx.Done():
			return Summary{}, ctx.Err()
		case j, more := <-ordered:
			if !more {
				return t.summary(&o), ctx.Err()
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
