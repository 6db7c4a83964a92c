package fuse

import (
	"math/bits"

	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/prefetch"
)

// stageLen is how many keys are located at a time, while the slots of those before them arrive.
const stageLen = 32

// stage keeps each key's offsets from its prefetch to its probe. A keyhash.Pipeline would work them out twice.
type stage struct {
	hashes  [stageLen]uint64
	offsets [3 * stageLen]uint64
}

func (f *core) containsKeys(keys *keyhash.Keys, found []bool) (count int) {
	var stages [2]stage
	hasher, ready, ahead := f.base.Live(), &stages[0], &stages[1]
	found = keys.Answers(found)
	f.prefetch(ready, len(hasher.Fill(ready.hashes[:], keys, 0)))
	for at := 0; at < len(found); at += stageLen {
		next := min(at+stageLen, len(found))
		f.prefetch(ahead, len(hasher.Fill(ahead.hashes[:], keys, next)))
		count += ready.probe(f.slots, f.width, found[at:next])
		ready, ahead = ahead, ready
	}
	return count
}

func (f *core) prefetch(st *stage, n int) {
	shards := f.shards
	for i := range min(n, stageLen) {
		which, _ := bits.Mul64(st.hashes[i], uint64(len(shards)))
		s := &shards[which]
		a, b, c := s.locate(st.hashes[i])
		st.offsets[i], st.offsets[stageLen+i], st.offsets[2*stageLen+i] = s.first+a, s.first+b, s.first+c
	}
	if w := f.width & 3; w != 0 {
		for i := range st.offsets {
			st.offsets[i] <<= w
		}
	}
	for slot := range 3 {
		prefetch.At(f.slots, st.offsets[slot*stageLen:][:n])
	}
}

func (st *stage) probe(slots []byte, w width, found []bool) (count int) {
	n := min(len(found), stageLen)
	if w == 0 { // with the width known, the loop has no switch in it
		for i := range n {
			is := width(0).xor(slots, st.offsets[i], st.offsets[stageLen+i], st.offsets[2*stageLen+i]) == width(0).fingerprint(st.hashes[i])
			found[i], count = is, count+keyhash.OneIf(is)
		}
		return count
	}
	for i := range n {
		is := w.xor(slots, st.offsets[i], st.offsets[stageLen+i], st.offsets[2*stageLen+i]) == w.fingerprint(st.hashes[i])
		found[i], count = is, count+keyhash.OneIf(is)
	}
	return count
}
