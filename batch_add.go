package blocked

// Batches of adds, for a filter that one goroutine changes.

import (
	"github.com/blocked/blocked/internal/answers"
	"github.com/blocked/blocked/internal/keyhash"
)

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

// insertHashes sets the bits in one block for each hash.
func (t *blockArray) insertHashes(hashes []uint64) {
	t.prefetch(hashes[:min(len(hashes), keyhash.Lookahead)])
	for len(hashes) > 0 {
		run, ahead := nextRun(hashes)
		t.insertRun(run, ahead)
		hashes = hashes[len(run):]
	}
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

func (f *Filter) testAndAddKeys(keys *keyhash.Keys, found []bool) int {
	found = keys.Answers(found)
	switch {
	case f.live().blocksPerKey > 1:
		var buf [stageLen]uint64
		for at := 0; at < len(found); at += stageLen {
			f.testAndInsertSpread(f.hasher.View(buf[:], keys, at), found[at:])
		}
	case keys.Hashes != nil:
		f.testAndInsertHashes(keys.Hashes, found)
	default:
		var p keyhash.Pipeline
		f.prefetch(p.Start(&f.hasher, keys))
		for at := 0; at < len(found); {
			ready, ahead := p.Next(&f.hasher, keys, at)
			f.testAndInsertRun(ready, ahead, found[at:])
			at += len(ready)
		}
	}
	return answers.Count(found)
}

// testAndInsertHashes tests and then sets the bits in one block for each hash, in order.
func (t *blockArray) testAndInsertHashes(hashes []uint64, found []bool) {
	t.prefetch(hashes[:min(len(hashes), keyhash.Lookahead)])
	for len(hashes) > 0 {
		run, ahead := nextRun(hashes)
		t.testAndInsertRun(run, ahead, found)
		hashes, found = hashes[len(run):], found[len(run):]
	}
}

// testAndInsertSpread is for keys that have several blocks. All of one key's come before the next key's,
// so that each answer is the one that a single call would give.
func (t *blockArray) testAndInsertSpread(hashes []uint64, found []bool) {
	var (
		each [2 * stageLen]uint64
		had  [2 * stageLen]bool
	)
	perKey := t.blocksPerKey
	for len(hashes) > 0 {
		keys := hashes[:min(len(hashes), len(each)/perKey)]
		if perKey == 2 { // the usual case, with no inner loop
			for i, hash := range keys {
				each[uint(2*i)%(2*stageLen)], each[uint(2*i+1)%(2*stageLen)] = hash, keyhash.Remix(hash)
			}
		} else {
			for i, hash := range keys {
				for j := range perKey {
					each[perKey*i+j], hash = hash, keyhash.Remix(hash)
				}
			}
		}
		t.testAndInsertHashes(each[:perKey*len(keys)], had[:])
		answers.AllOf(found[:len(keys)], had[:], perKey)
		hashes, found = hashes[len(keys):], found[len(keys):]
	}
}
