package blocked

import (
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/blocked/blocked/internal/keyhash"
)

// AddBatchParallel is [Filter.AddBatch] on every core, and sets the same bits. It pays from
// some 100,000 keys on, and allocates some buffers. It must not overlap with other calls on f.
func (f *Filter) AddBatchParallel(keys [][]byte) { f.addParallel(&keyhash.Keys{Bytes: keys}) }

// AddStringBatchParallel is [Filter.AddBatchParallel] for strings.
func (f *Filter) AddStringBatchParallel(keys []string) { f.addParallel(&keyhash.Keys{Strings: keys}) }

// AddUint64BatchParallel is [Filter.AddBatchParallel] for integers.
func (f *Filter) AddUint64BatchParallel(keys []uint64) { f.addParallel(&keyhash.Keys{Uint64s: keys}) }

// AddHashBatchParallel is [Filter.AddBatchParallel] for ready hashes.
func (f *Filter) AddHashBatchParallel(hashes []uint64) { f.addParallel(&keyhash.Keys{Hashes: hashes}) }

const (
	// workerShare is how many keys a worker takes at a time.
	workerShare = 64 * stageLen
	// bucketLen is how many hashes a worker collects for a region before it locks the region.
	bucketLen = 1024
	// With many more regions than workers, a worker seldom waits.
	regionsPerWorker, maxRegions = 16, 256
)

// parallelBuild cuts the blocks into regions with a lock each. Workers sort their
// hashes by region, and so can use the ordinary kernel, which is not atomic.
type parallelBuild struct {
	*core
	keys    *keyhash.Keys
	taken   atomic.Int64
	regions []sync.Mutex
	shift   int // from a block's index to its region's
}

func (f *Filter) addParallel(keys *keyhash.Keys) {
	workers := min(runtime.GOMAXPROCS(0), keys.Len()/workerShare)
	if workers < 2 {
		f.addKeys(keys)
		return
	}
	last, regions := f.live().blocks-1, min(workers*regionsPerWorker, maxRegions)
	b := parallelBuild{core: &f.core, keys: keys, shift: max(0, bits.Len64(last)-bits.Len(uint(regions-1)))}
	b.regions = make([]sync.Mutex, last>>b.shift+1)

	var done sync.WaitGroup
	for range workers - 1 {
		done.Add(1)
		go func() {
			defer done.Done()
			b.work()
		}()
	}
	b.work()
	done.Wait()
}

type bucket struct {
	n      uint
	hashes [bucketLen]uint64
}

func (b *parallelBuild) work() {
	var buf [stageLen]uint64
	buckets, total := make([]bucket, len(b.regions)), int64(b.keys.Len())
	for {
		from := b.taken.Add(workerShare) - workerShare
		if from >= total {
			break
		}
		for at := from; at < min(from+workerShare, total); at += stageLen {
			hashes := b.hasher.Fill(buf[:], b.keys, int(at))
			b.sort(hashes, buckets)
			for range b.blocksPerKey - 1 {
				keyhash.RemixAll(hashes)
				b.sort(hashes, buckets)
			}
		}
	}
	for region := range buckets {
		b.flush(uint64(region), &buckets[region])
	}
}

func (b *parallelBuild) sort(hashes []uint64, buckets []bucket) {
	blocks, shift := b.blocks, b.shift&63
	for _, hash := range hashes {
		index, _ := bits.Mul64(hash, blocks)
		into := &buckets[index>>shift]
		into.hashes[into.n%bucketLen] = hash
		into.n++
		if into.n == bucketLen {
			b.flush(index>>shift, into)
		}
	}
}

func (b *parallelBuild) flush(region uint64, from *bucket) {
	b.regions[region].Lock()
	b.insertHashes(from.hashes[:from.n])
	b.regions[region].Unlock()
	from.n = 0
}
