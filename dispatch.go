package blocked

import (
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/cpu"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/paging"
	"github.com/blocked/blocked/internal/prefetch"
)

// Kernel names the code that probes and adds: "avx2", "neon" or "generic".
// BLOCKED_KERNEL=generic in the environment, the build tag purego, or the race
// detector, which cannot see into assembly, selects the last. All give the same results.
func Kernel() string {
	if cpu.UseSIMD {
		return cpu.SIMDName
	}
	return "generic"
}

// blockArray is a filter's blocks, and what a kernel needs to work on them.
// Its methods choose the kernel, with direct calls so that no argument escapes.
type blockArray struct {
	data         []byte // nil in a closed or zero filter
	blocks       uint64
	laneMask     *laneMask
	k            int
	blocksPerKey int
	simd         bool
	oneCall      bool          // a single SIMD call handles a whole key
	pager        *paging.Pager // nil unless the blocks are mapped
	shared       bool          // goroutines add at once; see shared.go
}

func newBlockArray(p Plan, data []byte) (t blockArray) {
	t.init(data, p.Blocks, p.K, p.BlocksPerKey)
	return t
}

func (t *blockArray) init(data []byte, blocks uint64, k, blocksPerKey int) {
	t.data, t.blocks, t.k, t.blocksPerKey = data, blocks, k, blocksPerKey
	t.laneMask = &laneMasks[uint(k-1)%lanes]
	t.simd, t.oneCall = cpu.UseSIMD, cpu.UseSIMD && blocksPerKey == 1
}

// live returns t. It panics if t has no memory, where a kernel would fault.
func (t *blockArray) live() *blockArray {
	if t.data == nil {
		panic(container.NotLive)
	}
	return t
}

// fetch comes before probes of a mapping that may be cold. It takes up to stageLen hashes.
func (t *blockArray) fetch(hashes []uint64) {
	var offsets [stageLen]uint64
	for i, hash := range hashes {
		offsets[i] = t.offset(hash)
	}
	t.pager.Fetch(offsets[:len(hashes)])
}

func (t *blockArray) watch(hash uint64) { t.pager.Fetch([]uint64{t.offset(hash)}) }

// contains needs nothing after a call, so that the usual case saves no registers.
func (t *blockArray) contains(hash uint64) bool {
	switch {
	case t.pager.Due(hash):
	case t.oneCall:
		return probeSIMD(t, hash)
	case t.live().blocksPerKey == 1:
		return probeGeneric(t, hash)
	}
	return t.containsAnyhow(hash)
}

func (t *blockArray) containsAnyhow(hash uint64) bool {
	if t.pager.Due(hash) {
		t.watch(hash)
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

func (t *blockArray) add(hash uint64) {
	if t.oneCall {
		insertSIMD(t, hash)
		return
	}
	for range t.live().blocksPerKey {
		t.insert(hash)
		hash = keyhash.Remix(hash)
	}
}

// insert sets the bits in one block. If goroutines share t, the caller holds that block's lock.
func (t *blockArray) insert(hash uint64) {
	switch {
	case t.simd:
		insertSIMD(t, hash)
	case t.shared:
		insertShared(t, hash)
	default:
		insertGeneric(t, hash)
	}
}

const cachedBlocks = prefetch.Cached / blockBytes

// runUnit is how many hashes a SIMD run takes at a time.
const runUnit = 4

// prefetch starts to load each hash's block.
func (t *blockArray) prefetch(hashes []uint64) {
	switch {
	case t.blocks <= cachedBlocks || len(hashes) == 0:
	case t.simd:
		prefetchSIMD(t, &hashes[0], len(hashes))
	case !t.shared:
		prefetchGeneric(t, hashes)
	}
}

// toPrefetch is the argument ahead of a SIMD run of n hashes.
func (t *blockArray) toPrefetch(ahead []uint64, n int) *uint64 {
	if len(ahead) < n || t.blocks <= cachedBlocks {
		return nil
	}
	return &ahead[0]
}

// probeRun tests one block for each of hashes. Meanwhile it prefetches for as many of ahead, unless that is nil.
func (t *blockArray) probeRun(hashes, ahead []uint64, found []bool) (count int) {
	found = found[:len(hashes)]
	if !t.simd {
		for i, hash := range hashes {
			t.prefetchEvery(i, ahead)
			found[i] = probeGeneric(t, hash)
			count += keyhash.OneIf(found[i])
		}
		return count
	}
	n := len(hashes) &^ (runUnit - 1)
	if n > 0 {
		count = probeRunSIMD(t, &hashes[0], t.toPrefetch(ahead, n), &found[0], n)
	}
	for i := n; i < len(hashes); i++ {
		found[i] = probeSIMD(t, hashes[i])
		count += keyhash.OneIf(found[i])
	}
	return count
}

// insertRun is probeRun for adding.
func (t *blockArray) insertRun(hashes, ahead []uint64) {
	if !t.simd {
		for i, hash := range hashes {
			t.prefetchEvery(i, ahead)
			insertGeneric(t, hash)
		}
		return
	}
	n := len(hashes) &^ (runUnit - 1)
	if n > 0 {
		insertRunSIMD(t, &hashes[0], t.toPrefetch(ahead, n), n)
	}
	for _, hash := range hashes[n:] {
		insertSIMD(t, hash)
	}
}

// testAndInsertRun tests and then sets the bits in one block for each hash, in order. It prefetches as probeRun does.
func (t *blockArray) testAndInsertRun(hashes, ahead []uint64, found []bool) {
	found = found[:len(hashes)]
	if t.simd && len(hashes) > 0 {
		testAndInsertRunSIMD(t, &hashes[0], t.toPrefetch(ahead, len(hashes)), &found[0], len(hashes))
		return
	}
	for i, hash := range hashes {
		t.prefetchEvery(i, ahead)
		found[i] = probeGeneric(t, hash)
		if !found[i] {
			t.insert(hash)
		}
	}
}

// prefetchEvery prefetches in bursts, since Go's stand-in for a prefetch waits once for each burst.
func (t *blockArray) prefetchEvery(i int, ahead []uint64) {
	const burst = 32
	if i%burst == 0 && i < len(ahead) {
		t.prefetch(ahead[i:min(i+burst, len(ahead))])
	}
}
