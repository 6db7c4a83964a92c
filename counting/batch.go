package counting

import (
	"github.com/blocked/blocked/internal/answers"
	"github.com/blocked/blocked/internal/cpu"
	"github.com/blocked/blocked/internal/keyhash"
)

func (f *core) containsKeys(keys *keyhash.Keys, found []bool) int {
	found = keys.Answers(found)
	var p keyhash.Pipeline
	f.prefetch(p.Start(f.base.Live(), keys))
	for at := 0; at < len(found); {
		ready, ahead := p.Next(&f.base.Hasher, keys, at)
		f.probeRun(ready, ahead, found[at:at+len(ready)])
		at += len(ready)
	}
	return answers.Count(found)
}

// probeRun probes from 1 to keyhash.Lookahead hashes. It prefetches for ahead, which is as long, or nil.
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
