package ribbon

import (
	"math/bits"

	"github.com/blocked/blocked/internal/answers"
	"github.com/blocked/blocked/internal/cpu"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/prefetch"
)

const (
	// runLen is how many keys one kernel call takes, at most.
	runLen = 32
	// backlogLen is how many keys wait for a second look, at most.
	backlogLen = 256
	// fewKeys are too few to pay for the buffers of a pipeline.
	fewKeys = 4
)

// backlog is the keys that the first group of columns in the first layer does not settle.
type backlog struct {
	hashes [backlogLen + runLen]uint64 // the last run prefetches for stale ones
	owners [backlogLen]int
	n      int
}

func (f *core) containsKeys(keys *keyhash.Keys, found []bool) int {
	found = keys.Answers(found)
	if hasher := f.base.Live(); len(found) <= fewKeys {
		var buf [fewKeys]uint64
		for i, hash := range hasher.Fill(buf[:], keys, 0) {
			found[i] = f.contains(hash)
		}
	} else if len(f.layers) == 0 {
		clear(found)
	} else {
		f.containsPipelined(keys, found)
	}
	return answers.Count(found)
}

// containsPipelined loads only a key's first group of columns, which refuses all but one absent key in 256.
func (f *core) containsPipelined(keys *keyhash.Keys, found []bool) {
	var (
		p    keyhash.Pipeline
		late backlog
	)
	l := &f.layers[0]
	l.prefetch(p.Start(&f.base.Hasher, keys), groupLen)
	for at := 0; at < len(found); {
		ready, ahead := p.Next(&f.base.Hasher, keys, at)
		if late.n+len(ready) > backlogLen {
			f.settle(&late, found)
		}
		passed, unsettled := l.probeRun(ready, ahead, groupLen)
		for i, run := 0, found[at:at+len(ready)]; i < len(run); i++ {
			run[i] = passed>>(i&63)&1 != 0
		}
		if l.wide > groupLen {
			unsettled |= passed
		}
		for ; unsettled != 0; unsettled &= unsettled - 1 {
			i := bits.TrailingZeros64(unsettled)
			late.hashes[late.n], late.owners[late.n] = ready[i], at+i
			late.n++
		}
		at += len(ready)
	}
	f.settle(&late, found)
}

// settle tests every column for the backlog's keys, layer by layer, and empties it.
func (f *core) settle(b *backlog, found []bool) {
	for i := 0; i < len(f.layers) && b.n > 0; i++ {
		l, kept := &f.layers[i], 0
		l.prefetch(b.hashes[:min(b.n, runLen)], l.wide)
		for at := 0; at < b.n; at += runLen {
			run := b.hashes[at:min(at+runLen, b.n)]
			passed, bumped := l.probeRun(run, b.hashes[at+runLen:], l.wide)
			for j, owner := range b.owners[at:][:len(run)] {
				found[owner] = (passed&^bumped)>>(j&63)&1 != 0
			}
			for ; bumped != 0; bumped &= bumped - 1 {
				j := at + bits.TrailingZeros64(bumped)
				b.hashes[kept], b.owners[kept] = mix(b.hashes[j]), b.owners[j]
				kept++
			}
		}
		b.n = kept
	}
	b.n = 0
}

// probeRun sets bit i of its results to what passes and bumps say of hashes[i]. There are 1 to 64 hashes, and limit
// is groupLen or all the columns. It prefetches for ahead, which is at least as long, or nil.
func (l *layer) probeRun(hashes, ahead []uint64, limit uint64) (passed, bumped uint64) {
	if cpu.UseSIMD {
		var later *uint64
		if ahead != nil && len(l.data) > prefetch.Cached {
			later = &ahead[0]
		}
		return probeRunSIMD(l, &hashes[0], later, len(hashes), limit)
	}
	l.prefetch(ahead[:min(len(ahead), len(hashes))], limit)
	for i, hash := range hashes {
		x := mix(hash)
		start := l.start(x)
		passed |= uint64(keyhash.OneIf(l.passes(x, start, limit))) << i
		bumped |= uint64(keyhash.OneIf(l.bumps(start))) << i
	}
	return passed, bumped
}

// prefetch takes up to keyhash.Lookahead hashes.
func (l *layer) prefetch(hashes []uint64, limit uint64) {
	var offsets [2 * keyhash.Lookahead]uint64
	for i, hash := range hashes {
		block := l.start(mix(hash)) / blockSlots
		offsets[2*i], offsets[2*i+1] = l.offset(block), l.offset(block+1)
	}
	for column := uint64(0); column < limit+groupLen; column += groupLen {
		prefetch.At(l.data[max(1, 8*column)-1:], offsets[:2*len(hashes)])
	}
}
