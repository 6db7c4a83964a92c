package cuckoo

import (
	"github.com/blocked/blocked/internal/answers"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/prefetch"
)

// stageLen is how many keys are located at a time, while the buckets of those before them arrive.
const stageLen = 32

// stage keeps what is known of each key from its prefetch to its probe. A keyhash.Pipeline would work it out twice.
type stage struct {
	// patterns has each key's fingerprint in every slot of a word.
	patterns [stageLen]uint64
	// places has each key's two buckets, as offsets in halves of a byte.
	places [stageLen][2]uint64
}

func (f *core) containsKeys(keys *keyhash.Keys, found []bool) int {
	var (
		stages [2]stage
		buf    [stageLen]uint64
	)
	hasher, ready, ahead := f.base.Live(), &stages[0], &stages[1]
	found = keys.Answers(found)
	f.prepare(ready, hasher.View(buf[:], keys, 0))
	for at := 0; at < len(found); at += stageLen {
		next := min(at+stageLen, len(found))
		f.prepare(ahead, hasher.View(buf[:], keys, next))
		if f.width > narrow {
			ready.probeWide(&f.layout, f.data, found[at:next])
		} else {
			ready.probeNarrow(f.data, f.lows, f.highs, found[at:next])
		}
		ready, ahead = ahead, ready
	}
	return answers.Count(found)
}

func (f *core) prepare(s *stage, hashes []uint64) {
	l := &f.layout
	for i, hash := range hashes[:min(len(hashes), stageLen)] {
		first, fingerprint := l.locate(hash)
		s.patterns[i] = fingerprint * l.lows
		s.places[i][0], s.places[i][1] = first*l.width, l.other(first, fingerprint)*l.width
	}
	if len(f.data) <= prefetch.Cached {
		return
	}
	var offsets [4 * stageLen]uint64
	reach := l.reach()
	for i := range min(len(hashes), stageLen) {
		a, b := s.places[i][0]/2, s.places[i][1]/2
		offsets[4*i], offsets[4*i+1], offsets[4*i+2], offsets[4*i+3] = a, b, a+reach, b+reach
	}
	prefetch.At(f.data, offsets[:4*len(hashes)])
}

func (s *stage) probeNarrow(data []byte, lows, highs uint64, found []bool) {
	for i := range min(len(found), stageLen) {
		a, b := wordAt(data, 4*s.places[i][0])^s.patterns[i], wordAt(data, 4*s.places[i][1])^s.patterns[i]
		found[i] = ((a-lows)&^a|(b-lows)&^b)&highs != 0
	}
}

func (s *stage) probeWide(l *layout, data []byte, found []bool) {
	for i := range min(len(found), stageLen) {
		a, b, back, pattern := 4*s.places[i][0], 4*s.places[i][1], 2*l.width, s.patterns[i]
		found[i] = l.zeros(wordAt(data, a)^pattern)|l.zeros(wordAt(data, a+back)^pattern)|
			l.zeros(wordAt(data, b)^pattern)|l.zeros(wordAt(data, b+back)^pattern) != 0
	}
}
