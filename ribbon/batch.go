package ribbon

import (
	"math/bits"

	"github.com/blocked/blocked/internal/answers"
	"github.com/blocked/blocked/internal/cpu"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/prefetch"
)

const (
	// stageLen is how many keys one kernel call takes. With more, the burst of prefetches stalls the CPU.
	stageLen = 16
	// backlogLen is how many keys wait for a second look, at most.
	backlogLen = 256
	// fewKeys are too few to pay for the buffers of the stages.
	fewKeys = 4
)

// stage is some keys between their prefetch and their probe. Locating and probing are apart
// since each is a long chain of steps, and the CPU overlaps more keys in two short loops than in one.
type stage [stageLen]spot

// backlog is the keys that the first group of columns in the first layer does not settle.
type backlog struct {
	hashes [backlogLen]uint64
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
		f.containsStaged(keys, found)
	}
	return answers.Count(found)
}

// containsStaged loads only a key's first group of columns, which refuses all but one absent key in 256.
func (f *core) containsStaged(keys *keyhash.Keys, found []bool) {
	var (
		bufs   [2][stageLen]uint64
		stages [2]stage
		late   backlog
	)
	l := &f.layers[0]
	hashes := f.base.View(bufs[0][:], keys, 0)
	l.locateRun(hashes, &stages[0], groupLen)
	for at, turn := 0, 0; len(hashes) > 0; turn ^= 1 {
		ahead := f.base.View(bufs[turn^1][:], keys, at+len(hashes))
		l.locateRun(ahead, &stages[turn^1], groupLen)
		passed, unsettled := l.probeRun(stages[turn][:len(hashes)], groupLen)
		answers.Unpack(found[at:at+len(hashes)], passed)
		if l.wide > groupLen {
			unsettled |= passed
		}
		for ; unsettled != 0; unsettled &= unsettled - 1 {
			i := bits.TrailingZeros64(unsettled)
			late.hashes[late.n], late.owners[late.n] = hashes[i], at+i
			late.n++
		}
		if late.n+stageLen > backlogLen {
			f.settle(&late, found)
		}
		at, hashes = at+len(hashes), ahead
	}
	f.settle(&late, found)
}

// settle tests every column for the backlog's keys, layer by layer, and empties it.
func (f *core) settle(b *backlog, found []bool) {
	if b.n == 0 {
		return
	}
	var stages [2]stage
	run := func(at int) []uint64 { return b.hashes[min(at, b.n):min(at+stageLen, b.n)] }
	for i := 0; i < len(f.layers) && b.n > 0; i++ {
		l, kept := &f.layers[i], 0
		l.locateRun(run(0), &stages[0], l.wide)
		for at, turn := 0, 0; at < b.n; at, turn = at+stageLen, turn^1 {
			l.locateRun(run(at+stageLen), &stages[turn^1], l.wide)
			passed, bumped := l.probeRun(stages[turn][:len(run(at))], l.wide)
			for j, owner := range b.owners[at:][:len(run(at))] {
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

// locateRun finds the spots of up to stageLen hashes, and prefetches so many of their columns: groupLen, or all.
func (l *layer) locateRun(hashes []uint64, into *stage, limit uint64) {
	if cpu.UseSIMD && len(hashes) > 0 {
		locateRunSIMD(l, &hashes[0], &into[0], len(into[:len(hashes)]), limit)
		return
	}
	var offsets [2 * stageLen]uint64
	for i, hash := range hashes {
		l.locate(mix(hash), &into[i])
		offsets[2*i], offsets[2*i+1] = into[i].first, into[i].second
	}
	for column := uint64(0); column < limit+groupLen; column += groupLen {
		prefetch.At(l.data[max(1, 8*column)-1:], offsets[:2*len(hashes)])
	}
}

// probeRun sets bit i of its results to what passes and bumps say of spots[i]. There is at least one.
func (l *layer) probeRun(spots []spot, limit uint64) (passed, bumped uint64) {
	if cpu.UseSIMD {
		return probeRunSIMD(&l.data[0], &spots[0], len(spots), limit)
	}
	for i := range spots {
		passed |= uint64(keyhash.OneIf(l.passes(&spots[i], limit))) << i
		bumped |= uint64(keyhash.OneIf(l.bumps(&spots[i]))) << i
	}
	return passed, bumped
}
