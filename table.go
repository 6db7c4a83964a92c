package blocked

import (
	"os"

	"github.com/blocked/blocked/internal/keyhash"
)

// useSIMD says whether new tables take the assembly kernel. Only tests change it.
var useSIMD = cpuHasKernel() && os.Getenv("BLOCKED_KERNEL") != "generic"

// Kernel names the code that probes and adds: "avx2", "neon" or "generic".
// BLOCKED_KERNEL=generic in the environment, the build tag purego, or the race
// detector, which cannot see into assembly, selects the last. All give the same results.
func Kernel() string {
	if useSIMD {
		return simdName
	}
	return "generic"
}

// table is a filter's blocks, and what a kernel needs to work on them.
// Its methods choose the kernel, with direct calls so that no argument escapes.
type table struct {
	data         []byte // nil in a closed or zero filter
	blocks       uint64
	window       *window
	k            int
	blocksPerKey int
	simd         bool
	oneCall      bool // a single SIMD call handles a whole key
}

func newTable(p Plan, data []byte) table {
	return table{
		data: data, blocks: p.Blocks, window: &windows[(p.K-1)%lanes], k: p.K, blocksPerKey: p.BlocksPerKey,
		simd: useSIMD, oneCall: useSIMD && p.BlocksPerKey == 1,
	}
}

// live returns t. It panics if t has no memory, where a kernel would fault.
func (t *table) live() *table {
	if t.data == nil {
		panic("blocked: the filter is closed, or was never made or loaded")
	}
	return t
}

func (t *table) contains(hash uint64) bool {
	if t.oneCall {
		return probeSIMD(t, hash)
	}
	for left := t.live().blocksPerKey; ; left-- {
		var found bool
		if t.simd {
			found = probeSIMD(t, hash)
		} else {
			found = probeGeneric(t, hash)
		}
		if left == 1 || !found {
			return found
		}
		hash = keyhash.Remix(hash)
	}
}

func (t *table) add(hash uint64) {
	if t.oneCall {
		insertSIMD(t, hash)
		return
	}
	for range t.live().blocksPerKey {
		if t.simd {
			insertSIMD(t, hash)
		} else {
			insertGeneric(t, hash)
		}
		hash = keyhash.Remix(hash)
	}
}

// prefetch starts to load each hash's block.
func (t *table) prefetch(hashes []uint64) {
	if t.simd && len(hashes) > 0 {
		prefetchSIMD(t, &hashes[0], len(hashes))
	}
}

// probeRun tests one block for each of hashes, which is not empty, and prefetches one for each of ahead.
func (t *table) probeRun(hashes, ahead []uint64, found []bool) (count int) {
	n := len(hashes)
	ahead, found = ahead[:n], found[:n]
	if t.simd {
		return probeRunSIMD(t, &hashes[0], &ahead[0], &found[0], n)
	}
	return probeRunGeneric(t, hashes, found)
}

// insertRun is probeRun for adding.
func (t *table) insertRun(hashes, ahead []uint64) {
	n := len(hashes)
	ahead = ahead[:n]
	if t.simd {
		insertRunSIMD(t, &hashes[0], &ahead[0], n)
		return
	}
	for _, hash := range hashes {
		insertGeneric(t, hash)
	}
}
