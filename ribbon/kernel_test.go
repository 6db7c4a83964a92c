package ribbon

import (
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/blocked/blocked/internal/cpu"
	"github.com/blocked/blocked/internal/testkit"
)

// matching returns how many of a key's first columns give its fingerprint, slot by slot as the format says.
func matching(l *layer, x uint64) uint64 {
	start := l.start(x)
	columns := l.columns(start / blockSlots)
	for column := range columns {
		sum := fingerprint(x) >> column
		for picked := picks(x); picked != 0; picked &= picked - 1 {
			slot := start + uint64(bits.TrailingZeros64(picked))
			sum ^= le.Uint64(l.data[l.offset(slot/blockSlots)+8*column:]) >> (slot % blockSlots)
		}
		if sum&1 != 0 {
			return column
		}
	}
	return maxColumns
}

func TestKernelsMatchTheDefinition(t *testing.T) {
	areas, random := [2][]byte{testkit.Guarded(t, 1<<16), testkit.Guarded(t, 1<<16)}, rand.New(rand.NewPCG(1, 1))
	var passes, bumps, probes int
	for wide := uint64(1); wide <= maxColumns; wide++ {
		keys := testkit.Hashes(wide, 500)
		f := testkit.Must(build(1.3/float64(uint64(1)<<min(wide, 50)), keys))
		for n := 1; n <= stageLen; n += 1 + int(wide%3) {
			l := f.layers[0]
			if l.wide != wide { // no builder makes so many columns
				l.wide, l.data = wide, make([]byte, 8*wide*l.blocks()+2*directoryBytes)
			}
			// The layer starts at a guard page, or ends at one.
			size := int(l.bytes()) + directoryBytes
			data := testkit.AtEdge[byte](areas[0], size, n%2 == 0)
			copy(data, l.data[:size])
			l.data = data
			for range 2 * wide { // so that keys fail in any one column
				data[random.IntN(size)] ^= byte(random.IntN(4) / 3 << random.IntN(8))
			}
			hashes := testkit.AtEdge[uint64](areas[1], n, n%4 < 2)
			for i := range hashes {
				hashes[i] = []uint64{keys[random.IntN(len(keys))], random.Uint64()}[random.IntN(3)/2]
			}
			hashes[n/2] = hashes[0]
			for _, limit := range []uint64{groupLen, wide} {
				var spots, wanted stage
				l.locateRun(hashes, &spots, limit)
				passed, bumped := l.probeRun(spots[:n], limit)
				for i, hash := range hashes {
					l.locate(mix(hash), &wanted[i])
					want := matching(&l, mix(hash)) >= limit
					if passed>>i&1 != 0 != want || l.passes(&wanted[i], limit) != want || bumped>>i&1 != 0 != l.bumps(&wanted[i]) {
						t.Fatalf("%d columns of %d, key %d of %d: passed %b, bumped %b", limit, wide, i, n, passed, bumped)
					}
				}
				if spots != wanted {
					t.Fatalf("%d columns, %d keys: the spots differ", wide, n)
				}
				passes, bumps, probes = passes+bits.OnesCount64(passed), bumps+bits.OnesCount64(bumped), probes+n
			}
		}
	}
	if passes < probes/10 || passes > probes*9/10 || bumps == 0 {
		t.Errorf("of %d keys, %d pass and %d are bumped, which tests only one answer", probes, passes, bumps)
	}
}

func TestParitiesMatchGeneric(t *testing.T) {
	if !cpu.UseSIMD {
		t.Skip("this build has no kernel but the generic one")
	}
	area, random := testkit.Guarded(t, 1<<16), rand.New(rand.NewPCG(2, 1))
	first, second := (*group)(area), (*group)(testkit.AtEdge[byte](area, len(group{}), true))
	for range 2000 {
		for i := range first {
			first[i], second[i] = byte(random.Uint32()), byte(random.Uint32())
		}
		low, high := random.Uint64(), random.Uint64()
		if got, want := paritiesSIMD(first, second, low, high), parities(first, second, low, high); got != want {
			t.Fatalf("got %08b, want %08b", got, want)
		}
	}
}
