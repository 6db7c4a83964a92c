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

// containsKeys takes a group of keys through their bits together, and drops each key at its first clear bit.
func (f *BloomFilter) containsKeys(keys *keyhash.Keys, found []bool) (count int) {
	const group = 256
	var (
		digests        [group]digest
		alive          [group]uint8
		bits, byteOfIt [group]uint64
	)
	f.live()
	data := mem.Bytes(f.set.Words())
	for found, at := keys.Answers(found), 0; at < len(found); at += group {
		answers := found[at:min(at+group, len(found))]
		for i := range answers {
			if alive[i], answers[i] = uint8(i), false; keys.Bytes != nil {
				digests[i].sum(keys.Bytes[at+i])
			} else {
				digests[i].sum(keyhash.AsBytes(keys.Strings[at+i]))
			}
		}
		left := alive[:len(answers)]
		for j := uint(0); j < f.k && len(left) > 0; j++ {
			for i, key := range left {
				bit := uint64(f.bit(digests[key].location(j)))
				bits[uint8(i)], byteOfIt[uint8(i)] = bit, bit/8
			}
			prefetch.At(data, byteOfIt[:len(left)])
			// No branch here: which keys pass is not predictable.
			kept := 0
			for i, key := range left {
				alive[uint8(kept)] = key
				kept += keyhash.OneIf(f.set.Test(uint(bits[uint8(i)])))
			}
			left = alive[:kept]
		}
		for _, key := range left {
			answers[key] = true
		}
		count += len(left)
	}
	return count
}
