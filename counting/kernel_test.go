package counting

import (
	"math/rand/v2"
	"testing"

	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/testkit"
)

func TestKernelMatchesGeneric(t *testing.T) {
	areas := [3][]byte{testkit.Guarded(t, 1<<16), testkit.Guarded(t, 1<<16), testkit.Guarded(t, 1<<16)}
	random := rand.New(rand.NewPCG(1, 1))
	for k := uint64(1); k <= maxK; k++ {
		var present, probed int
		for n := 1; n <= keyhash.Lookahead; n++ {
			f := core{blocks: 1 + random.Uint64N(5), k: k}
			f.data = testkit.AtEdge[byte](areas[0], int(f.blocks)*blockBytes, n%2 == 0)
			counter := func() byte { return byte(min(random.Uint64N(2*k), 1) << random.UintN(4)) }
			for i := range f.data {
				f.data[i] = counter()<<4 | counter()
			}
			hashes, found := testkit.AtEdge[uint64](areas[1], n, n%4 < 2), testkit.AtEdge[bool](areas[2], n, n%4 < 2)
			for i := range hashes {
				hashes[i] = random.Uint64()
			}
			hashes[0], hashes[n/2] = -uint64(n%2), hashes[n-1]
			f.probeRun(hashes, [][]uint64{nil, hashes}[n%3%2], found)
			for i, hash := range hashes {
				if found[i] != f.contains(hash) {
					t.Fatalf("k %d, key %d of %d: the batch says %t", k, i, n, found[i])
				}
				if found[i] {
					present++
				}
			}
			probed += n
		}
		if present < probed/4 || present > probed*3/4 {
			t.Fatalf("k %d: %d of %d keys are present, which tests only one answer", k, present, probed)
		}
	}
}

func TestBatchesOfHashesMatchSingleProbes(t *testing.T) {
	f, hashes := testkit.Must(New(2000, 0.01)), testkit.Hashes(1, 2200)
	for i := 0; i < len(hashes); i += 3 {
		f.AddHash(hashes[i])
	}
	for _, n := range []int{0, 1, 64, 65, 127, 128, 129, 1087, 1088, 1089, 2200} {
		found, want := make([]bool, n), 0
		count := f.ContainsHashBatch(hashes[:n], found)
		for i, is := range found {
			if is != f.ContainsHash(hashes[i]) {
				t.Fatalf("key %d of %d: the batch says %t", i, n, is)
			}
			want += keyhash.OneIf(is)
		}
		if count != want {
			t.Errorf("%d keys: a count of %d, for %d", n, count, want)
		}
	}
}
