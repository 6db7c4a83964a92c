package main

import (
	"fmt"
	"io"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	bab "github.com/bits-and-blooms/bloom/v3"
	pebblebloom "github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
	parquet "github.com/parquet-go/parquet-go/bloom"
	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/benchmarks/internal/boost"
	"github.com/blocked/blocked/benchmarks/internal/keys"
)

const (
	bitsAndBlooms = "bits-and-blooms"
	parquetGo     = "parquet-go"
	arrowGo       = "arrow-go"
	pebbleGo      = "pebble"
	boost32       = "Boost 32"
	boost64       = "Boost 64"
)

// The bits per key at which eight 32-bit words, and eight 64-bit words, give 1%. The table prints the rates measured.
const splitBlock32, splitBlock64 = 10.53, 10.10

func (w *workload) addPeers(urls keys.Set) (closers []io.Closer) {
	w.addParquet(urls)
	w.addArrow()
	w.addPebble(urls)
	w.addBitsAndBlooms(urls)
	if !boost.Available {
		fmt.Fprintln(w.run.Progress, "left out: Boost.Bloom, which needs the build tag boost and its headers")
		return nil
	}
	return []io.Closer{w.addBoost(boost32, 32, splitBlock32), w.addBoost(boost64, 64, splitBlock64)}
}

func (w *workload) addParquet(urls keys.Set) {
	f := make(parquet.SplitBlockFilter, int(float64(w.keys)*splitBlock32/256))
	addBatch := func(s keys.Set) { f.InsertBulk(s.Hashes) }
	probeHashes := func(s keys.Set) {
		for i, h := range s.Hashes {
			found[i] = f.Check(h)
		}
	}
	probeKeys := func(s keys.Set) {
		for i, key := range s.Bytes {
			found[i] = f.Check(xxh3.Hash(key))
		}
	}
	about := w.fill(parquetGo, fixed(uint64(len(f.Bytes()))), onePercent, addBatch, probeHashes)
	w.add(probeHash, about, w.half, probeHashes)
	w.add(probeKey, about, w.half, probeKeys)
	w.add(probeURL, about, urls, probeKeys)
	w.add(absentKey, about, w.absent, probeKeys)
	w.add(addHashBatch, about, w.present, addBatch)
	w.add(addHash, about, w.present, func(s keys.Set) {
		for _, h := range s.Hashes {
			f.Insert(h)
		}
	})
	w.add(addKey, about, w.present, func(s keys.Set) {
		for _, key := range s.Bytes {
			f.Insert(xxh3.Hash(key))
		}
	})
}

// Arrow's sizes are powers of two, so it gets the next one, and further keys until its rate is 1% too.
func (w *workload) addArrow() {
	const largest = 128 << 20
	bytes := uint64(1) << bits.Len64(uint64(0.99*float64(w.keys)*splitBlock32/8))
	if bytes > largest {
		fmt.Fprintf(w.run.Progress, "left out: %s, whose filters end at 128 MiB\n", arrowGo)
		return
	}
	f := metadata.NewBloomFilter(uint32(bytes), largest, memory.NewGoAllocator()).(interface {
		metadata.BloomFilterBuilder
		CheckHash(uint64) bool
		CheckBulk([]uint64) []bool
	})
	addBatch := func(s keys.Set) { f.InsertBulk(s.Hashes) }
	probeHashes := func(s keys.Set) {
		for i, h := range s.Hashes {
			found[i] = f.CheckHash(h)
		}
	}
	held := max(w.keys, uint64(8*float64(bytes)/splitBlock32))
	keys.Each(w.keys, held-w.keys, addBatch)
	about := w.fill(arrowGo, fixed(bytes*w.keys/held), onePercent, addBatch, probeHashes)
	w.add(probeHashBatch, about, w.half, func(s keys.Set) { f.CheckBulk(s.Hashes) })
	w.add(probeHash, about, w.half, probeHashes)
	w.add(absentHashBatch, about, w.absent, func(s keys.Set) { f.CheckBulk(s.Hashes) })
	w.add(addHashBatch, about, w.present, addBatch)
}

// Pebble takes whole bits per key, and builds a filter only all at once.
func (w *workload) addPebble(urls keys.Set) {
	if float64(w.keys)/(1<<32) > onePercent {
		fmt.Fprintf(w.run.Progress, "left out: %s, whose 32-bit hash cannot reach 1%% with so many keys\n", pebbleGo)
		return
	}
	policy := pebblebloom.FilterPolicy(10)
	if w.keys >= 1e7 {
		policy = 11 // equal hashes alone add 0.2%
	}
	writer := policy.NewWriter(sstable.TableFilter)
	keys.Each(0, w.keys, func(s keys.Set) {
		for _, key := range s.Bytes {
			writer.AddKey(key)
		}
	})
	data := writer.Finish(nil)
	probeKeys := func(s keys.Set) {
		for i, key := range s.Bytes {
			found[i] = policy.MayContain(sstable.TableFilter, data, key)
		}
	}
	about := w.fill(pebbleGo, fixed(uint64(len(data))), onePercent, func(keys.Set) {}, probeKeys)
	w.add(probeKey, about, w.half, probeKeys)
	w.add(probeURL, about, urls, probeKeys)
	w.add(absentKey, about, w.absent, probeKeys)
}

func (w *workload) addBitsAndBlooms(urls keys.Set) {
	if !w.run.Wants(w.name, probeKey, bitsAndBlooms) {
		return
	}
	f := bab.NewWithEstimates(uint(w.keys), onePercent)
	addKeys := func(s keys.Set) {
		for _, key := range s.Bytes {
			f.Add(key)
		}
	}
	probeKeys := func(s keys.Set) {
		for i, key := range s.Bytes {
			found[i] = f.Test(key)
		}
	}
	about := w.fill(bitsAndBlooms, fixed(uint64(f.Cap()/8)), onePercent, addKeys, probeKeys)
	w.add(probeKey, about, w.half, probeKeys)
	w.add(probeURL, about, urls, probeKeys)
	w.add(absentKey, about, w.absent, probeKeys)
	w.add(addKey, about, w.present, addKeys)
}

func (w *workload) addBoost(name string, wordBits int, bitsPerKey float64) closer {
	size := uint64(float64(w.keys) * bitsPerKey)
	f := boost.New(wordBits, size)
	addBatch := func(s keys.Set) { f.Insert(s.Hashes, true) }
	probeBatch := func(s keys.Set) { f.Probe(s.Hashes, found, true) }
	about := w.fill(name, fixed(size/8), onePercent, addBatch, probeBatch)
	w.add(probeHashBatch, about, w.half, probeBatch)
	w.add(probeHash, about, w.half, func(s keys.Set) { f.Probe(s.Hashes, found, false) })
	w.add(absentHashBatch, about, w.absent, probeBatch)
	w.add(addHashBatch, about, w.present, addBatch)
	w.add(addHash, about, w.present, func(s keys.Set) { f.Insert(s.Hashes, false) })
	return f.Free
}
