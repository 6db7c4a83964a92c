package answers

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

// samples returns answers of each length up to 70, from none true to all, and every pattern of eight.
// They start at every alignment, and true answers lie on both sides, so that a read too far shows.
func samples() (all [][]bool) {
	random := rand.New(rand.NewPCG(1, 2))
	add := func(n int, answer func(i int) bool) {
		found := slices.Repeat([]bool{true}, n+16)[len(all)%8:][:n]
		for i := range found {
			found[i] = answer(i)
		}
		all = append(all, found)
	}
	for n := range 71 {
		for eighths := range 9 {
			add(n, func(int) bool { return random.IntN(8) < eighths })
		}
	}
	for pattern := range 256 {
		add(23, func(i int) bool { return pattern>>(i%8)&1 == 1 })
	}
	add(70_001, func(int) bool { return random.IntN(8) > 0 }) // counts and indexes past 16 bits
	return all
}

func plainSelect(found []bool, want bool) (indexes []uint32) {
	for i, answer := range found {
		if answer == want {
			indexes = append(indexes, uint32(i))
		}
	}
	return indexes
}

func TestCount(t *testing.T) {
	for _, found := range samples() {
		if got, want := Count(found), len(plainSelect(found, true)); got != want {
			t.Fatalf("Count(%v) = %d, want %d", found, got, want)
		}
	}
}

func TestPack(t *testing.T) {
	const stale = 0xa5
	for _, found := range samples() {
		want := append(make([]byte, (len(found)+7)/8), stale)
		for _, i := range plainSelect(found, true) {
			want[i/8] |= 1 << (i % 8)
		}
		got := bytes.Repeat([]byte{stale}, len(want))
		Pack(got, found)
		if !bytes.Equal(got, want) {
			t.Fatalf("Pack(%v) left %x, want %x", found, got, want)
		}
	}
}

func TestSelect(t *testing.T) {
	const stale = 0xdeadbeef
	for _, found := range samples() {
		for _, wanted := range []bool{true, false} {
			room := slices.Repeat([]uint32{stale}, len(found)+1)
			if got, want := Select(room, found, wanted), plainSelect(found, wanted); !slices.Equal(got, want) {
				t.Fatalf("Select(%v, %t) = %v, want %v", found, wanted, got, want)
			}
			if room[len(found)] != stale {
				t.Fatalf("Select(%v, %t) wrote past its room", found, wanted)
			}
		}
	}
}

func TestAllOf(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for n := 1; n <= 9; n++ {
		for keys := range 71 {
			each := make([]bool, n*keys)
			for i := range each {
				each[i] = random.IntN(2*n) > 0
			}
			got, want := make([]bool, keys), make([]bool, keys)
			for i := range want {
				want[i] = !slices.Contains(each[n*i:n*i+n], false)
				got[i] = !want[i]
			}
			AllOf(got, each, n)
			if !slices.Equal(got, want) {
				t.Fatalf("AllOf(%v, %d) = %v, want %v", each, n, got, want)
			}
		}
	}
}

func TestUnpack(t *testing.T) {
	for n := range 65 {
		for _, set := range append(testkit.Hashes(uint64(n), 20), 0, 1<<64-1) {
			found := make([]bool, n+1)
			Unpack(found[:n], set)
			for i, is := range found {
				if is != (i < n && set>>i&1 != 0) {
					t.Fatalf("answer %d of %d, from %#x: %t", i, n, set, is)
				}
			}
		}
	}
}
