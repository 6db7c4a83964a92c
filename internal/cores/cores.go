// Package cores shares independent jobs among the CPU's cores.
package cores

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do for every job from 0 to n−1, and stops early after an error.
// Each core has one W, for the buffers that its jobs reuse.
func Each[W any](n int, do func(worker *W, job int) error) error {
	var (
		taken atomic.Int64
		done  sync.WaitGroup
	)
	failures := make([]error, min(n, runtime.GOMAXPROCS(0)))
	for core := range failures {
		done.Add(1)
		go func() {
			defer done.Done()
			var worker W
			for job := taken.Add(1) - 1; job < int64(n); job = taken.Add(1) - 1 {
				failures[core] = do(&worker, int(job))
				if failures[core] != nil {
					taken.Store(int64(n))
				}
			}
		}()
	}
	done.Wait()
	return cmp.Or(failures...)
}
