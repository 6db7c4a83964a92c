package blocked

// Batches of probes.

import (
	"bytes"

	"github.com/blocked/blocked/internal/answers"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/prefetch"
)

const (
	// maxRun bounds one call into assembly, which cannot be preempted.
	maxRun = 2048
	// stageLen is how many keys go together through each of their blocks, when they have several.
	stageLen = 512
	// fewKeys are too few to pay for the buffers of a pipeline.
	fewKeys = 16
)

func (f *core) containsKeys(keys *keyhash.Keys, found []bool) (count int) {
	found = keys.Answers(found)
	switch {
	case f.pager.BatchDue(len(found)):
		return f.containsCold(keys, found)
	case len(found) <= fewKeys && f.oneCall:
		var buf [fewKeys]uint64
		return f.probeRun(f.hasher.Fill(buf[:], keys, 0), nil, found)
	}
	return f.containsWarm(keys, found)
}

// containsCold serves a mapping that may not be in memory.
func (f *core) containsCold(keys *keyhash.Keys, found []bool) (count int) {
	done := f.pager.Batch(len(found), func(at int) {
		var hash [1]uint64
		f.watch(f.hasher.Fill(hash[:], keys, at)[0])
	}, func(at, n int) {
		step := keys.From(at)
		count += f.containsStaged(&step, found[at:at+n], true)
	})
	rest := keys.From(done)
	return count + f.containsWarm(&rest, found[done:])
}

func (f *core) containsWarm(keys *keyhash.Keys, found []bool) (count int) {
	switch {
	case f.live().blocksPerKey == 1 && keys.Hashes != nil:
		return f.probeHashes(keys.Hashes, found)
	case len(found) <= fewKeys:
		return f.containsFew(keys, found)
	case f.blocksPerKey > 1, len(f.data) <= prefetch.Cached && len(found) >= stageLen:
		// In the cache there is no miss for hashing to overlap, and long runs cost fewer calls.
		return f.containsStaged(keys, found, false)
	}
	return f.containsPipelined(keys, found)
}

func (f *core) containsFew(keys *keyhash.Keys, found []bool) (count int) {
	var buf [fewKeys]uint64
	hashes := f.hasher.Fill(buf[:], keys, 0)
	f.prefetch(hashes)
	for i, hash := range hashes {
		found[i] = f.contains(hash)
		count += keyhash.OneIf(found[i])
	}
	return count
}

func (f *core) containsPipelined(keys *keyhash.Keys, found []bool) (count int) {
	var p keyhash.Pipeline
	f.prefetch(p.Start(&f.hasher, keys))
	for at := 0; at < len(found); {
		ready, ahead := p.Next(&f.hasher, keys, at)
		count += f.probeRun(ready, ahead, found[at:])
		at += len(ready)
	}
	return count
}

// nextRun returns the start of hashes that one kernel call takes, and the hashes to prefetch meanwhile.
func nextRun(hashes []uint64) (run, ahead []uint64) {
	if len(hashes) <= keyhash.Lookahead {
		return hashes, nil
	}
	ahead = hashes[keyhash.Lookahead:]
	// Only the last run is left with keys that fill no unit.
	return hashes[:min(max(len(ahead)&^(runUnit-1), runUnit), maxRun)], ahead
}

// probeHashes tests one block for each hash.
func (t *blockArray) probeHashes(hashes []uint64, found []bool) (count int) {
	t.prefetch(hashes[:min(len(hashes), keyhash.Lookahead)])
	for len(hashes) > 0 {
		run, ahead := nextRun(hashes)
		count += t.probeRun(run, ahead, found)
		hashes, found = hashes[len(run):], found[len(run):]
	}
	return count
}

// containsStaged probes the further blocks only of the keys that have passed their first.
func (f *core) containsStaged(keys *keyhash.Keys, found []bool, cold bool) (count int) {
	var (
		buf    [stageLen]uint64
		owners [stageLen]uint32
		passed [stageLen]bool
	)
	for at := 0; at < len(found); at += stageLen {
		stage := found[at:min(at+stageLen, len(found))]
		hashes := f.hasher.View(buf[:len(stage)], keys, at)
		if cold {
			f.fetch(hashes)
		}
		n := f.probeHashes(hashes, stage)
		if n == 0 || f.blocksPerKey == 1 {
			count += n
			continue
		}
		kept := answers.Select(owners[:], stage, true)
		later := gatherRemixed(&buf, hashes, kept)
		for block := 1; block < f.blocksPerKey; block++ {
			if block > 1 {
				keyhash.RemixAll(later)
			}
			if cold {
				f.fetch(later)
			}
			// Few keys that pass one block fail another.
			if f.probeHashes(later, passed[:]) < len(later) {
				n -= refuse(stage, kept, passed[:len(kept)])
			}
		}
		count += n
	}
	return count
}

// gatherRemixed returns the next hash of each key that is kept. hashes may lie in buf.
func gatherRemixed(buf *[stageLen]uint64, hashes []uint64, kept []uint32) []uint64 {
	later := buf[:len(kept)]
	for i, owner := range kept {
		later[i] = keyhash.Remix(hashes[owner])
	}
	return later
}

// refuse clears the answers of the keys that have not passed, and returns how many were true.
func refuse(found []bool, owners []uint32, passed []bool) (cleared int) {
	for flags, i := mem.Flags(passed), 0; ; i++ {
		next := bytes.IndexByte(flags[i:], 0)
		if next < 0 {
			return cleared
		}
		i += next
		cleared += keyhash.OneIf(found[owners[i]])
		found[owners[i]] = false
	}
}
