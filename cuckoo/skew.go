package cuckoo

import (
	"math/bits"

	"github.com/blocked/blocked/internal/model"
)

const (
	regions = 8
	// mostCopies is how many slots one key can take.
	mostCopies = 2 * bucketSlots
	// sampledBuckets is how many buckets give a fingerprint to unevenSample.
	sampledBuckets = 1024
)

// survey counts the keys, and reports whether they crowd some regions of the buckets, or some values of the fingerprint.
func (f *core) survey() (count uint64, skewed bool) {
	var taken, free [regions]uint64
	length := f.buckets / regions
	for i := range taken {
		taken[i] = f.takenIn(uint64(i)*length, length)
		free[i] = bucketSlots*length - taken[i]
		count += taken[i]
	}
	count += f.takenIn(regions*length, f.buckets%regions)
	// The order of the adds decides which of its buckets a key is in, and honest keys may come sorted by hash.
	// So these quick tests only raise a suspicion.
	suspect := uneven(&taken, mostCopies) || uneven(&free, mostCopies) || f.unevenSample()
	return count, suspect && f.unevenKeys()
}

// takenIn counts the taken slots of n buckets.
func (f *core) takenIn(first, n uint64) uint64 {
	taken := bucketSlots * n
	for bucket := first; bucket < first+n; bucket++ {
		taken -= uint64(bits.OnesCount8(f.where(bucket, 0)))
	}
	return taken
}

// uneven compares the eighths, and then the halves, in which a smaller difference shows.
func uneven(counts *[regions]uint64, perKey int) bool {
	var halves [2]uint64
	for i, n := range counts {
		halves[2*i/regions] += n
	}
	return model.Uneven(counts[:], perKey) || model.Uneven(halves[:], perKey)
}

// unevenSample tests the first fingerprint of evenly spaced buckets: its value, and where its other bucket is.
// Keys that start in a few buckets are moved all over the filter, but still point back.
func (f *core) unevenSample() bool {
	var byValue, byOther [regions]uint64
	sampled := min(f.buckets, sampledBuckets)
	for i := range sampled {
		bucket := i * f.buckets / sampled
		if fingerprint := f.get(bucketSlots * bucket); fingerprint != 0 {
			byValue[fingerprint*regions>>f.width]++
			byOther[f.other(bucket, fingerprint)*regions/f.buckets]++
		}
	}
	const perKey = 2 // a key can be first in both its buckets
	return uneven(&byValue, perKey) || uneven(&byOther, perKey)
}

// unevenKeys tests what no order of the adds changes: each fingerprint's value, and both its buckets. Copies count once.
func (f *core) unevenKeys() bool {
	var byValue, byBucket [regions]uint64
	for bucket := range f.buckets {
		for slot := bucketSlots * bucket; slot < bucketSlots*(bucket+1); slot++ {
			fingerprint := f.get(slot)
			other := f.other(bucket, fingerprint)
			if fingerprint == 0 || firstOf(bucket, f.where(bucket, fingerprint)) != slot || other < bucket && f.where(other, fingerprint) != 0 {
				continue
			}
			byValue[fingerprint*regions>>f.width]++
			byBucket[bucket*regions/f.buckets]++
			byBucket[other*regions/f.buckets]++
		}
	}
	return uneven(&byValue, 1) || uneven(&byBucket, 2)
}
