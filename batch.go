package blocked

import "github.com/blocked/blocked/internal/keyhash"

const (
	// maxRun bounds one call into assembly, which cannot be preempted.
	maxRun = 2048
	// stageLen is how many keys go together through each of their blocks, when they have several.
	stageLen = 512
)

func (f *core) containsKeys(keys *keyhash.Keys, found []bool) (count int) {
	found = keys.Answers(found)
	if f.pager.BatchDue(len(found)) {
		return f.containsCold(keys, found)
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
	case f.live().blocksPerKey > 1:
		return f.containsStaged(keys, found, false)
	case keys.Hashes != nil:
		return f.probeHashes(keys.Hashes, found)
	}
	var p keyhash.Pipeline
	f.prefetch(p.Start(&f.hasher, keys))
	for at := 0; at < len(found); {
		ready, ahead := p.Next(&f.hasher, keys, at)
		count += f.probeRun(ready, ahead, found[at:])
		at += len(ready)
	}
	return count
}

func (f *core) addKeys(keys *keyhash.Keys) {
	switch {
	case f.live().blocksPerKey > 1:
		f.addStaged(keys)
		return
	case keys.Hashes != nil:
		f.insertHashes(keys.Hashes)
		return
	}
	var p keyhash.Pipeline
	f.prefetch(p.Start(&f.hasher, keys))
	for at, n := 0, keys.Len(); at < n; {
		ready, ahead := p.Next(&f.hasher, keys, at)
		f.insertRun(ready, ahead)
		at += len(ready)
	}
}

// nextRun returns the start of hashes that one kernel call takes, and the hashes to prefetch meanwhile.
func nextRun(hashes []uint64) (run, ahead []uint64) {
	if len(hashes) <= keyhash.Lookahead {
		return hashes, nil
	}
	ahead = hashes[keyhash.Lookahead:]
	return hashes[:min(len(ahead), maxRun)], ahead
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

// insertHashes sets the bits in one block for each hash.
func (t *blockArray) insertHashes(hashes []uint64) {
	t.prefetch(hashes[:min(len(hashes), keyhash.Lookahead)])
	for len(hashes) > 0 {
		run, ahead := nextRun(hashes)
		t.insertRun(run, ahead)
		hashes = hashes[len(run):]
	}
}

// containsStaged probes each further block only for the keys that passed the one before.
func (f *core) containsStaged(keys *keyhash.Keys, found []bool, cold bool) (count int) {
	var (
		buf    [stageLen]uint64
		owner  [stageLen]uint16 // which key each remaining hash belongs to
		passed [stageLen]bool
	)
	for at := 0; at < len(found); at += stageLen {
		hashes, answers := f.hasher.Fill(buf[:min(stageLen, len(found)-at)], keys, at), found[at:]
		for i := range hashes {
			owner[i], answers[i] = uint16(i), false
		}
		for range f.blocksPerKey {
			if cold {
				f.fetch(hashes)
			}
			f.probeHashes(hashes, passed[:])
			// No branch here: which keys pass is not predictable.
			kept := 0
			for i, hash := range hashes {
				buf[kept%stageLen], owner[kept%stageLen] = keyhash.Remix(hash), owner[i%stageLen]
				kept += keyhash.OneIf(passed[i%stageLen])
			}
			hashes = buf[:kept]
		}
		for _, i := range owner[:len(hashes)] {
			answers[i] = true
		}
		count += len(hashes)
	}
	return count
}

func (f *core) addStaged(keys *keyhash.Keys) {
	var buf [stageLen]uint64
	for at, n := 0, keys.Len(); at < n; at += stageLen {
		hashes := f.hasher.Fill(buf[:], keys, at)
		f.insertHashes(hashes)
		for range f.blocksPerKey - 1 {
			keyhash.RemixAll(hashes)
			f.insertHashes(hashes)
		}
	}
}

// eachAbsent probes the keys, and calls visit, in order and with their blocks in cache, for those that
// were absent. visit says whether the key is there by now: an earlier key of the batch may be the same.
// found, unless it is nil, gets the answers, and the result counts those that are true.
func (f *core) eachAbsent(keys *keyhash.Keys, found []bool, visit func(hash uint64) bool) (count int) {
	const stage = stageLen / 2 // all of a stage's blocks should stay in L1
	var (
		buf, later [stage]uint64
		answers    [stage]bool
		absent     [stage]uint8
	)
	f.live()
	for at, n := 0, keys.Len(); at < n; at += stage {
		hashes := f.hasher.Fill(buf[:], keys, at)
		count += f.containsKeys(&keyhash.Keys{Hashes: hashes}, answers[:])
		missing := 0
		for i, hash := range hashes {
			absent[missing%stage], later[missing%stage] = uint8(i), hash
			missing += keyhash.OneIf(!answers[i%stage])
		}
		for range f.blocksPerKey - 1 {
			keyhash.RemixAll(later[:missing])
			f.prefetch(later[:missing])
		}
		for _, i := range absent[:missing] {
			answers[i] = visit(buf[i])
			count += keyhash.OneIf(answers[i])
		}
		if found != nil {
			copy(found[at:], answers[:len(hashes)])
		}
	}
	return count
}
