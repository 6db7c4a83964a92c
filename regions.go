package blocked

// How goroutines write to one filter.
//
// The blocks are cut into regions with a lock each, and every write holds its region's lock. So a
// kernel may load a block, set bits and store it whole, and lose no other writer's bits. Unlocking orders
// those stores before whatever follows the add, on any CPU. Probes and saves take no lock: see shared.go.
// An add that finds its bits set takes none either. That holds on arm64 too, where a store that one other core has seen is seen by all.
//
// A key's test and add are one step, since the locks of all its blocks are held together. They are taken in rising order.

import (
	"math/bits"

	"github.com/blocked/blocked/internal/answers"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/stripe"
)

const (
	// maxLocks lets a set of regions be one word.
	maxLocks = 64
	// queueLen is how many hashes a batch collects for a region before it locks the region.
	queueLen = 32
	queued   = maxLocks * queueLen
	// With fewer new keys than this, a lock for each costs less than the queues, or than all locks together.
	queuedFrom = 48
)

type regions struct {
	locks stripe.Locks
	shift uint // from a block's index to its region's
}

func newRegions(blocks uint64) regions {
	shift := uint(max(0, bits.Len64(blocks-1)-bits.Len(maxLocks-1)))
	return regions{make(stripe.Locks, (blocks-1)>>shift+1), shift}
}

func (c *Concurrent) regionOf(hash uint64) uint64 {
	index, _ := bits.Mul64(hash, c.blocks)
	return index >> (c.shift & 63) % maxLocks
}

// addLocked needs only one lock at a time, since it has no answer to give.
func (c *Concurrent) addLocked(hash uint64) {
	for range c.blocksPerKey {
		lock := &c.locks[c.regionOf(hash)]
		lock.Lock()
		c.insert(hash)
		lock.Unlock()
		hash = keyhash.Remix(hash)
	}
}

func (c *Concurrent) testAndAddLocked(hash uint64) bool {
	held := uint64(1) << c.regionOf(hash)
	for next, left := hash, c.blocksPerKey; left > 1; left-- {
		next = keyhash.Remix(next)
		held |= 1 << c.regionOf(next)
	}
	for rest := held; rest != 0; rest &= rest - 1 {
		c.locks[bits.TrailingZeros64(rest)].Lock()
	}
	seen := c.contains(hash)
	if !seen {
		c.add(hash)
	}
	for rest := held; rest != 0; rest &= rest - 1 {
		c.locks[bits.TrailingZeros64(rest)].Unlock()
	}
	return seen
}

// eachLocked calls change for all the blocks of a run that starts at an offset, a part at a time, with the part's lock held.
func (c *Concurrent) eachLocked(at int, run []byte, change func(dst, src []byte)) {
	regionBytes := uint64(blockBytes) << c.shift
	for len(run) > 0 {
		n := int(min(uint64(len(run)), regionBytes-uint64(at)%regionBytes))
		c.changeLocked(at, run[:n], change)
		at, run = at+n, run[n:]
	}
}

func (c *Concurrent) changeLocked(at int, part []byte, change func(dst, src []byte)) {
	lock := &c.locks[at/blockBytes>>c.shift]
	lock.Lock()
	defer lock.Unlock() // part may lie in a file that is cut short
	change(c.data[at:][:len(part)], part)
}

// addShared adds a batch, and gives the answers unless found is nil. Only the keys that a probe
// does not find are written, since a needless write would take the block out of the other cores' caches.
func (c *Concurrent) addShared(keys *keyhash.Keys, found []bool) {
	switch n := keys.Len(); {
	case n < queuedFrom:
		var buf [queuedFrom]uint64
		hashes := c.hasher.Fill(buf[:], keys, 0)
		c.live().prefetch(hashes)
		for i, hash := range hashes {
			if found != nil {
				found[i] = c.TestAndAddHash(hash)
			} else {
				c.AddHash(hash)
			}
		}
	case found != nil && c.live().blocksPerKey > 1:
		c.testAndAddSpread(keys, found)
	default:
		// A queue holds a key's index in 16 bits.
		for at := 0; at < n; at += 1 << 16 {
			span := keys.From(at)
			c.addQueued(&span, min(n-at, 1<<16), found[min(at, len(found)):])
		}
	}
}

// queues sorts hashes by region. It keeps their order in each, and so in each block.
type queues struct {
	lengths [maxLocks]uint8
	hashes  [queued]uint64
	owners  [queued]uint16
	places  [stageLen]uint16
}

// addQueued adds the first n keys. If it gives answers, they must have one block each.
func (c *Concurrent) addQueued(keys *keyhash.Keys, n int, found []bool) {
	var (
		q     queues
		buf   [stageLen]uint64
		spare [stageLen]bool
	)
	for at := 0; at < n; at += stageLen {
		hashes, present := c.hasher.View(buf[:min(stageLen, n-at)], keys, at), spare[:]
		if found != nil {
			present = found[at:]
		}
		if c.containsWarm(&keyhash.Keys{Hashes: hashes}, present[:len(hashes)]) == len(hashes) {
			continue
		}
		c.enqueue(&q, hashes, present, at, found)
		for range c.blocksPerKey - 1 {
			hashes = buf[:copy(buf[:], hashes)]
			keyhash.RemixAll(hashes)
			c.prefetch(hashes)
			c.enqueue(&q, hashes, present, at, found)
		}
	}
	for region := range c.locks {
		c.flush(&q, uint64(region), found)
	}
}

// enqueue finds the keys' places first, and fills them afterwards. In one loop, the CPU
// would hold back each load of a length until it knew where the key before had gone.
func (c *Concurrent) enqueue(q *queues, hashes []uint64, present []bool, first int, found []bool) {
	for len(hashes) > 0 {
		n, region := q.place(hashes, present, c.blocks, c.shift)
		for i, place := range q.places[:n] {
			q.hashes[place%queued], q.owners[place%queued] = hashes[i], uint16(first+i)
		}
		if q.lengths[region%maxLocks] == queueLen {
			c.flush(q, region, found)
		}
		hashes, present, first = hashes[n:], present[n:], first+n
	}
}

// place sets the places of the first n hashes, up to one that fills its region's queue. A key that is present
// gets a place too, which the next key takes over: a branch on that would not be predictable.
func (q *queues) place(hashes []uint64, present []bool, blocks uint64, shift uint) (n int, region uint64) {
	flags, places := mem.Flags(present)[:len(hashes)], q.places[:len(hashes)]
	for i, hash := range hashes {
		index, _ := bits.Mul64(hash, blocks)
		region = index >> (shift & 63) % maxLocks
		length := q.lengths[region]
		places[i] = uint16(region*queueLen) + uint16(length)
		length += flags[i] ^ 1
		q.lengths[region] = length
		if length == queueLen {
			return i + 1, region
		}
	}
	return len(hashes), region
}

func (c *Concurrent) flush(q *queues, region uint64, found []bool) {
	hashes := q.hashes[region*queueLen:][:q.lengths[region]]
	if len(hashes) == 0 {
		return
	}
	var had [queueLen]bool
	c.locks[region].Lock()
	c.testAndInsertRun(hashes, nil, had[:])
	c.locks[region].Unlock()
	q.lengths[region] = 0
	if found != nil && had != [queueLen]bool{} {
		for i, owner := range q.owners[region*queueLen:][:len(hashes)] {
			found[owner] = had[i]
		}
	}
}

// testAndAddSpread is for keys that have several blocks, whose locks must be held together. It takes
// all the locks for a stage's new keys, but only once their blocks are in cache.
func (c *Concurrent) testAndAddSpread(keys *keyhash.Keys, found []bool) {
	var (
		buf, fresh [stageLen]uint64
		owners     [stageLen]uint32
		had        [stageLen]bool
	)
	for at := 0; at < len(found); at += stageLen {
		hashes := c.hasher.View(buf[:], keys, at)
		stage := found[at : at+len(hashes)]
		c.containsWarm(&keyhash.Keys{Hashes: hashes}, stage)
		absent := answers.Select(owners[:], stage, false)
		for i, owner := range absent {
			fresh[i] = hashes[owner]
		}
		later := buf[:copy(buf[:], fresh[:len(absent)])]
		for range c.blocksPerKey - 1 {
			keyhash.RemixAll(later)
			c.prefetch(later)
		}
		if len(absent) < queuedFrom {
			for i, owner := range absent {
				stage[owner] = c.testAndAddLocked(fresh[i])
			}
			continue
		}
		c.locks.WithAll(func() { c.testAndInsertSpread(fresh[:len(absent)], had[:]) })
		for i, owner := range absent {
			stage[owner] = had[i]
		}
	}
}
