package classic

import (
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/prefetch"
)

// ContainsBatch sets found[i] to Test(keys[i]), and returns how many are true.
// It overlaps the keys' cache misses. It panics if found is shorter than keys.
func (f *BloomFilter) ContainsBatch(keys [][]byte, found []bool) int {
	return f.containsKeys(&keyhash.Keys{Bytes: keys}, found)
}

// ContainsStringBatch is [BloomFilter.ContainsBatch] for strings.
func (f *BloomFilter) ContainsStringBatch(keys []string, found []bool) int {
	return f.containsKeys(&keyhash.Keys{Strings: keys}, found)
}

const (
	groupLen = 256
	// A short burst of prefetches fits the CPU's miss buffers, so the next bits are worked out meanwhile.
	burstLen = 32
)

// group is keys that go through their bits together. Each is dropped at its first clear bit.
type group struct {
	digests [groupLen]digest
	alive   [groupLen]uint8 // the keys that are left
	bits    [groupLen]uint  // the next bit of each of those
}

func (f *BloomFilter) containsKeys(keys *keyhash.Keys, found []bool) (count int) {
	var g group
	f.live()
	words := f.set.Words()
	for found, at := keys.Answers(found), 0; at < len(found); at += groupLen {
		answers := found[at:min(at+groupLen, len(found))]
		for i := range answers {
			g.alive[i], answers[i] = uint8(i), false
			if keys.Bytes != nil {
				g.digests[i].sum(keys.Bytes[at+i])
			} else {
				g.digests[i].sum(keyhash.AsBytes(keys.Strings[at+i]))
			}
		}
		left := len(answers)
		for j := uint(0); j < f.k && left > 0; j++ {
			for from := 0; from < left; from += burstLen {
				g.locate(f, j, from, min(from+burstLen, left))
			}
			left = g.keepSet(words, f.set.Len(), left)
		}
		for _, key := range g.alive[:left] {
			answers[key] = true
		}
		count += left
	}
	return count
}

// locate finds and prefetches bit j of some of the keys.
func (g *group) locate(f *BloomFilter, j uint, from, to int) {
	var offsets [burstLen]uint64
	own, start, step := *f, j%2, 2+(j+1)/2%2 // as in digest.location, and out of the loop
	for i, key := range g.alive[from:to] {
		d := &g.digests[key]
		bit := own.bit(d[start] + uint64(j)*d[step])
		g.bits[uint8(from+i)], offsets[uint(i)%burstLen] = bit, uint64(bit/8)
	}
	prefetch.At(mem.Bytes(f.set.Words()), offsets[:to-from])
}

// keepSet does not branch on a bit, since which keys pass is not predictable.
func (g *group) keepSet(words []uint64, length uint, left int) (kept int) {
	for i, bit := range g.bits[:left] {
		g.alive[uint8(kept)] = g.alive[uint8(i)]
		if bit < length {
			kept += int(words[bit/64] >> (bit % 64) & 1)
		}
	}
	return kept
}
