package main

// The peers in the comparison of kinds.

import (
	"github.com/FastFilter/xorfilter"
	bab "github.com/bits-and-blooms/bloom/v3"
	parquet "github.com/parquet-go/parquet-go/bloom"
	peercuckoo "github.com/seiflotfy/cuckoofilter"
	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/benchmarks/internal/keys"
)

const theirFuse, theirCuckoo = "FastFilter/xorfilter", "seiflotfy/cuckoofilter"

func newTheirFuse(n uint64, rate float64) subject {
	if rate < 0x1p-8 {
		return theirFuseOf[uint32](n, 4)
	}
	return theirFuseOf[uint8](n, 1)
}

// theirFuseOf takes only integers, so it gets the hash that ours uses.
func theirFuseOf[Slot uint8 | uint32](n, slotBytes uint64) subject {
	var f *xorfilter.BinaryFuse[Slot]
	hashes := make([]uint64, 0, n)
	return subject{
		name: theirFuse, bytes: func() uint64 { return slotBytes * uint64(len(f.Fingerprints)) },
		add:    addEach(func(key []byte) { hashes = append(hashes, xxh3.Hash(key)) }),
		finish: func() { f, hashes = must(xorfilter.NewBinaryFuse[Slot](hashes)), nil },
		probe: func(s keys.Set) {
			for i, key := range s.Bytes {
				found[i] = f.Contains(xxh3.Hash(key))
			}
		},
	}
}

// newTheirCuckoo has no choice of rate.
func newTheirCuckoo(n uint64, _ float64) subject {
	f := peercuckoo.NewFilter(uint(n))
	return subject{
		name: theirCuckoo, bytes: func() uint64 { return uint64(len(f.Encode())) },
		add: addEach(func(key []byte) { f.Insert(key) }), probe: probeEach(f.Lookup),
	}
}

func newTheirBloom(n uint64, rate float64) subject {
	f := bab.NewWithEstimates(uint(n), rate)
	return subject{name: bitsAndBlooms, bytes: fixed(uint64(f.Cap() / 8)), add: addEach(func(key []byte) { f.Add(key) }), probe: probeEach(f.Test)}
}

// newTheirSplitBlock is sized for 1%.
func newTheirSplitBlock(n uint64, _ float64) subject {
	f, hashes := make(parquet.SplitBlockFilter, int(float64(n)*splitBlock32/256)), make([]uint64, keys.Batch)
	return subject{
		name: parquetGo, bytes: fixed(uint64(len(f.Bytes()))),
		add: func(s keys.Set) {
			for i, key := range s.Bytes {
				hashes[i] = xxh3.Hash(key)
			}
			f.InsertBulk(hashes[:len(s.Bytes)])
		},
		probe: func(s keys.Set) {
			for i, key := range s.Bytes {
				found[i] = f.Check(xxh3.Hash(key))
			}
		},
	}
}
