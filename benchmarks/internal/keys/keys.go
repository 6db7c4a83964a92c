// Package keys makes the keys that every filter in a comparison is given.
//
// Keys are numbered. A filter of n keys holds numbers 0 to n−1. Every eighth key
// is a URL and the others are 16 random bytes, so that one filter serves both lengths.
package keys

import (
	"encoding/binary"
	"math/rand/v2"
	"strconv"

	"github.com/zeebo/xxh3"
)

// Batch is how many keys go into one batch call.
const Batch = 4096

// absentFrom is past the end of any filter.
const absentFrom = 1 << 40

// Set is some keys, with their XXH3 hashes.
type Set struct {
	Bytes  [][]byte
	Hashes []uint64
}

// mix is the output function of SplitMix64, a bijection.
func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// add appends key number i to the set, with its bytes in buf.
func (s *Set) add(buf []byte, i uint64) []byte {
	start := len(buf)
	if i%8 == 0 {
		buf = append(buf, "https://www.example.com/catalogue/"...)
		buf = append(buf, "items/by-number/with-a-longer-path/"[:mix(i)%36]...)
		buf = strconv.AppendUint(buf, mix(i), 36)
	} else {
		buf = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(buf, mix(i)), mix(^i))
	}
	key := buf[start:len(buf):len(buf)]
	s.Bytes, s.Hashes = append(s.Bytes, key), append(s.Hashes, xxh3.Hash(key))
	return buf
}

const longestKey = 96

// Each calls use with the keys numbered from to from+n−1, in batches that are valid only during the call.
func Each(from, n uint64, use func(Set)) {
	var s Set
	buf := make([]byte, 0, Batch*longestKey)
	for end := from + n; from < end; use(s) {
		s, buf = Set{s.Bytes[:0], s.Hashes[:0]}, buf[:0]
		for ; from < end && len(s.Hashes) < Batch; from++ {
			buf = s.add(buf, from)
		}
	}
}

// Rate returns the share of that many absent keys for which count reports a hit.
func Rate(probes uint64, count func(Set) int) float64 {
	hits := 0
	Each(absentFrom, probes, func(s Set) { hits += count(s) })
	return float64(hits) / float64(probes)
}

// Length chooses between the two kinds of key.
type Length int

// The lengths.
const (
	Short Length = 16
	URL   Length = longestKey // 46 to 82 bytes
)

// Draw returns count keys in random order, of which the given share are in a filter of n keys.
func Draw(count int, n uint64, present float64, length Length) Set {
	random := rand.New(rand.NewPCG(n, uint64(length)))
	s := Set{make([][]byte, 0, count), make([]uint64, 0, count)}
	buf := make([]byte, 0, count*int(length))
	for range count {
		group := random.Uint64N(n / 8)
		if random.Float64() >= present {
			group = absentFrom + random.Uint64N(absentFrom)
		}
		i := 8 * group
		if length == Short {
			i += 1 + random.Uint64N(7)
		}
		buf = s.add(buf, i)
	}
	return s
}

// Slice returns the keys with indexes from to to−1.
func (s Set) Slice(from, to int) Set { return Set{s.Bytes[from:to], s.Hashes[from:to]} }

// Batches calls use with the set's keys, Batch at a time.
func (s Set) Batches(use func(Set)) {
	for at := 0; at < len(s.Hashes); at += Batch {
		use(s.Slice(at, min(at+Batch, len(s.Hashes))))
	}
}
