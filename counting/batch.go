package counting

import (
	"github.com/blocked/blocked/internal/answers"
	"github.com/blocked/blocked/internal/cpu"
	"github.com/blocked/blocked/internal/keyhash"
)

func (f *core) containsKeys(keys *keyhash.Keys, found []bool) int {
	found = keys.Answers(found)
	if len(keys.Hashes) > keyhash.Lookahead {
		f.base.Live()
		f.probeHashes(keys.Hashes, found)
		return answers.Count(found)
	}
	var p keyhash.Pipeline
	f.prefetch(p.Start(f.base.Live(), keys))
	for at := 0; at < len(found); {
		ready, ahead := p.Next(&f.base.Hasher, keys, at)
		f.probeRun(ready, ahead, found[at:at+len(ready)])
		at += len(ready)
	}
	return answers.Count(found)
}

// probeHashes takes more than keyhash.Lookahead ready hashes where they lie.
func (f *core) probeHashes(hashes []uint64, found []bool) {
	// Assembly cannot be preempted, and Go prefetches a whole run at once.
	runLen := keyhash.Lookahead
	if cpu.UseSIMD {
		runLen = 1024
	}
	last := len(hashes) - keyhash.Lookahead
	f.prefetch(hashes[:keyhash.Lookahead])
	for at := 0; at < last; at += runLen {
		end := min(at+runLen, last)
		f.probeRun(hashes[at:end], hashes[at+keyhash.Lookahead:end+keyhash.Lookahead], found[at:])
	}
	f.probeRun(hashes[last:], nil, found[last:])
}

// probeRun probes at least one hash. It prefetches for ahead, which is as long, or nil.
func (f *core) probeRun(hashes, ahead []uint64, found []bool) {
	if !cpu.UseSIMD {
		f.prefetch(ahead)
		for i, hash := range hashes {
			found[i] = f.contains(hash)
		}
		return
	}
	if ahead == nil {
		ahead = hashes
	}
	probeRunSIMD(&f.data[0], f.blocks, f.k, &hashes[0], &ahead[0], &found[0], len(hashes))
}
