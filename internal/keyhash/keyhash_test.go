package keyhash

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/option"
)

func naiveLower(key []byte) []byte {
	lower := bytes.Clone(key)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return lower
}

func TestEveryLengthAndSeed(t *testing.T) {
	data := make([]byte, 600)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, seed := range []uint64{0, 1, 1 << 32, math.MaxUint64} {
		exact, folding := Hasher{Spec: Spec{Seed: seed}}, Hasher{Spec: Spec{Seed: seed, IgnoreCase: true}}
		for n := range len(data) + 1 {
			key := data[:n]
			if want := xxh3.HashSeed(key, seed); exact.Bytes(key) != want || exact.String(string(key)) != want {
				t.Fatalf("seed %d, length %d: not XXH3", seed, n)
			}
			if folding.Bytes(key) != xxh3.HashSeed(naiveLower(key), seed) {
				t.Fatalf("seed %d, length %d: folded wrongly", seed, n)
			}
		}
	}
}

func TestFoldEveryByteAtEveryPlace(t *testing.T) {
	h := Hasher{Spec: Spec{IgnoreCase: true}}
	for _, around := range []byte{0, '@', 'Z', 'a', 0xff} {
		for _, n := range []int{1, 7, 8, 9, 16, 19} {
			for i := range n * 256 {
				key := bytes.Repeat([]byte{around}, n)
				key[i/256] = byte(i)
				if h.Bytes(key) != xxh3.Hash(naiveLower(key)) {
					t.Fatalf("%q is folded wrongly", key)
				}
			}
		}
	}
}

func TestUint64IsItsBytes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, h := range []Hasher{{}, {Spec: Spec{Seed: 9}}, {Spec: Spec{IgnoreCase: true}}} {
		for range 1000 {
			if key := rng.Uint64(); h.Uint64(key) != h.Bytes(binary.LittleEndian.AppendUint64(nil, key)) {
				t.Fatalf("%+v: %#x differs from its bytes", h, key)
			}
		}
	}
}

func TestPipelineYieldsEveryHashInOrder(t *testing.T) {
	h := Hasher{Spec: Spec{Seed: 3}}
	var all Keys
	for n := range uint64(301) {
		for kind, keys := range []Keys{{Bytes: all.Bytes}, {Strings: all.Strings}, {Uint64s: all.Uint64s}, {Hashes: all.Hashes}} {
			var p Pipeline
			var got []uint64
			prefetched := slices.Clone(p.Start(&h, &keys))
			for len(got) < keys.Len() {
				ready, ahead := p.Next(&h, &keys, len(got))
				if len(ready) == 0 || ahead != nil && len(ahead) != len(ready) {
					t.Fatalf("kind %d, %d keys: %d ready and %d ahead", kind, n, len(ready), len(ahead))
				}
				got, prefetched = append(got, ready...), append(prefetched, ahead...)
			}
			if !slices.Equal(got, all.Hashes) || !slices.Equal(prefetched[:n], all.Hashes) {
				t.Fatalf("kind %d, %d keys: wrong hashes", kind, n)
			}
		}
		key := binary.LittleEndian.AppendUint64(nil, n)
		all = Keys{Bytes: append(all.Bytes, key), Strings: append(all.Strings, string(key)), Uint64s: append(all.Uint64s, n), Hashes: append(all.Hashes, h.Bytes(key))}
	}
}

func TestNoAllocations(t *testing.T) {
	for _, h := range []Hasher{{}, {Spec: Spec{Seed: 9, IgnoreCase: true}}} {
		for _, n := range []int{0, 8, stackKeyLen, stackKeyLen + 1, 2000} {
			// The mean is rounded down, which forgives the buffers that sync.Pool drops under the race detector.
			allocs := testing.AllocsPerRun(200, func() {
				var key [2000]byte
				key[0] = 'A'
				var p Pipeline
				p.Start(&h, &Keys{Bytes: [][]byte{key[:n]}})
				h.Uint64('A')
			})
			if allocs != 0 {
				t.Errorf("%+v, length %d: %v allocations", h, n, allocs)
			}
		}
	}
}

func TestLoadRefusesContradictions(t *testing.T) {
	saved := Spec{Seed: 5}
	for _, c := range []struct {
		v    option.Values
		want error
	}{
		{option.Values{}, nil},
		{option.Values{Given: option.Seed, Seed: 5}, nil},
		{option.Values{Given: option.Seed}, errs.ErrIncompatible},
		{option.Values{Given: option.IgnoreCase}, errs.ErrIncompatible},
	} {
		if h, err := Load(saved, &c.v); !errors.Is(err, c.want) || err == nil && h.Spec != saved {
			t.Errorf("%+v: got %+v, %v", c.v, h, err)
		}
	}
}

// The loops for batches have XXH3's steps written out, for some lengths.
func TestBatchesOfTextHashAsTheLibraryDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, spec := range []Spec{{}, {Seed: 1<<63 + 5}, {IgnoreCase: true}, {IgnoreCase: true, Seed: 77}} {
		h := Hasher{Spec: spec}
		var (
			keys [][]byte
			want []uint64
		)
		for range 5000 {
			key, folded := make([]byte, random.IntN(40)), []byte{}
			for i := range key {
				key[i] = 'a' + byte(random.IntN(26))
				if random.IntN(20) == 0 {
					key[i] = "AZ@[_\xc1\x00M"[random.IntN(8)]
				}
				folded = append(folded, key[i])
				if spec.IgnoreCase && 'A' <= key[i] && key[i] <= 'Z' {
					folded[i] += 'a' - 'A'
				}
			}
			keys, want = append(keys, key), append(want, xxh3.HashSeed(folded, spec.Seed))
			if h.Bytes(key) != want[len(want)-1] {
				t.Fatalf("%+v: %q", spec, key)
			}
		}
		if got := h.Fill(make([]uint64, len(keys)), &Keys{Bytes: keys}, 0); !slices.Equal(got, want) {
			t.Errorf("%+v: the hashes of a batch differ", spec)
		}
	}
}
