// Package stripe spreads keys over locks, to make the test and the add of one key a single step.
package stripe

import (
	"math/bits"
	"sync"

	"github.com/blocked/blocked/internal/mem"
)

// Max is as many locks as are of any use.
const Max = 256

// Locks is made with make. Each lock has a cache line to itself.
type Locks []struct {
	sync.Mutex
	_ [mem.Line - 8]byte
}

// For returns the lock of a key.
func (l Locks) For(hash uint64) *sync.Mutex {
	i, _ := bits.Mul64(hash, uint64(len(l)))
	return &l[i].Mutex
}

// WithAll calls do while it holds every lock.
func (l Locks) WithAll(do func()) {
	for i := range l {
		l[i].Lock()
	}
	do()
	for i := range l {
		l[i].Unlock()
	}
}
