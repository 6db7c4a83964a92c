package blocked

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"
	"unsafe"

	"github.com/blocked/blocked/internal/cpu"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/model"
	"github.com/blocked/blocked/internal/testkit"
)

// kernels returns the values of cpu.UseSIMD that this build and CPU can run.
func kernels() []bool {
	if cpu.HasSIMD() {
		return []bool{false, true}
	}
	return []bool{false}
}

// eachKernel runs test once with each kernel. Such tests must not be parallel.
func eachKernel(t *testing.T, test func(t *testing.T)) {
	defer func(was bool) { cpu.UseSIMD = was }(cpu.UseSIMD)
	for _, cpu.UseSIMD = range kernels() {
		t.Run(Kernel(), test)
	}
}

// CI names the kernel that each of its runs is for, so that none goes untested unnoticed.
func TestKernelInUse(t *testing.T) {
	want := os.Getenv("BLOCKED_TEST_KERNEL")
	if want == "" {
		want = cpu.SIMDName
		if !cpu.HasSIMD() || os.Getenv("BLOCKED_KERNEL") == "generic" {
			want = "generic"
		}
	}
	if Kernel() != want {
		t.Errorf("Kernel() = %q, want %q", Kernel(), want)
	}
	if f := testkit.Must(New(1, 0.01)); f.simd != (want != "generic") {
		t.Errorf("a new filter does not use the %s kernel", want)
	}
}

// fence hands out buffers that touch an unreadable page at one end.
type fence struct {
	area  []byte
	atEnd bool
}

func (f fence) bytes(n int) []byte {
	if f.atEnd {
		return f.area[len(f.area)-n:]
	}
	return f.area[:n:n]
}

func (f fence) hashes(from []uint64) []uint64 {
	hashes := unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(f.bytes(8*len(from))))), len(from))
	copy(hashes, from)
	return hashes
}

func (f fence) bools(n int) []bool {
	return unsafe.Slice((*bool)(unsafe.Pointer(unsafe.SliceData(f.bytes(n)))), n)
}

// batchLengths covers every short length, and both sides of each boundary in the batch code.
func batchLengths() (lengths []int) {
	for n := range 2*keyhash.Lookahead + 20 {
		if !testing.Short() || n < 18 || n%16 <= 1 {
			lengths = append(lengths, n)
		}
	}
	for _, edge := range []int{stageLen, maxRun + keyhash.Lookahead} {
		lengths = append(lengths, edge-1, edge, edge+1)
	}
	return lengths
}

// Only a filter past cachedBlocks makes the kernels read the hashes ahead.
func TestKernelsMatchGenericWhilePrefetching(t *testing.T) {
	blocks, in, out := testkit.Guarded(t, 1<<19), testkit.Guarded(t, 1<<16), testkit.Guarded(t, 1<<16)
	eachKernel(t, func(t *testing.T) {
		for i, n := range batchLengths() {
			plan := Plan{Blocks: cachedBlocks + 1, K: 1 + i%model.MaxK, BlocksPerKey: 1 + keyhash.OneIf(i%5 == 0)}
			if err := compareKernel(plan, n, fence{blocks, true}, fence{in, true}, fence{out, true}); err != nil {
				t.Fatalf("%+v, %d keys: %v", plan, n, err)
			}
		}
	})
}

func TestKernelsMatchGeneric(t *testing.T) {
	areas := [3][]byte{testkit.Guarded(t, 1<<16), testkit.Guarded(t, 1<<16), testkit.Guarded(t, 1<<16)}
	eachKernel(t, func(t *testing.T) {
		for k := 1; k <= model.MaxK; k++ {
			for perKey := 1; perKey <= maxBlocksPerKey; perKey++ {
				for i, n := range batchLengths() {
					atEnd := (i+perKey)%2 == 0
					plan := Plan{Blocks: uint64(1 + n*k*perKey/700), K: k, BlocksPerKey: perKey}
					if err := compareKernel(plan, n, fence{areas[0], atEnd}, fence{areas[1], atEnd}, fence{areas[2], atEnd}); err != nil {
						t.Fatalf("%+v, %d keys: %v", plan, n, err)
					}
				}
			}
		}
	})
}

// compareKernel holds the kernel in use, singly and in batches, to the generic single calls.
func compareKernel(plan Plan, n int, blocks, in, out fence) error {
	want := newBlockArray(plan, make([]byte, plan.Bytes()))
	want.simd, want.oneCall = false, false
	f := &Filter{newCore(plan, keyhash.Hasher{}, nil, blocks.bytes(int(plan.Bytes())))}

	added := testkit.Hashes(uint64(n), n)
	if n > 2 {
		added[0], added[n-1] = 0, ^uint64(0) // the first block and the last
	}
	f.Clear()
	for _, h := range added {
		want.add(h)
		f.AddHash(h)
	}
	if !bytes.Equal(f.data, want.data) {
		return fmt.Errorf("AddHash sets other bits")
	}
	f.Clear()
	f.AddHashBatch(in.hashes(added))
	if !bytes.Equal(f.data, want.data) {
		return fmt.Errorf("AddHashBatch sets other bits")
	}

	if got, wanted := f.survey(), want.survey(); got != wanted {
		return fmt.Errorf("survey gives %d, %g for %d, %g", got.Lanes, got.Pass, wanted.Lanes, wanted.Pass)
	}

	// The filter is about three quarters full, so many absent keys fail on just one bit.
	probes := testkit.Hashes(^uint64(n), n)
	answers, count := make([]bool, n), 0
	for i := range probes {
		if i%3 == 0 {
			probes[i] = added[i]
		}
		answers[i] = want.contains(probes[i])
		count += keyhash.OneIf(answers[i])
		if f.ContainsHash(probes[i]) != answers[i] || i%3 == 0 && !answers[i] {
			return fmt.Errorf("ContainsHash is wrong for key %d", i)
		}
	}
	found := out.bools(n)
	for i := range found {
		found[i] = !answers[i]
	}
	if got := f.ContainsHashBatch(in.hashes(probes), found); got != count || !slices.Equal(found, answers) {
		return fmt.Errorf("ContainsHashBatch gives other answers, and counts %d for %d", got, count)
	}
	return compareTestAndAdd(f, &want, probes, in, found)
}

// compareTestAndAdd has keys that are present, that are equal, and that share a block with the key before.
func compareTestAndAdd(f *Filter, want *blockArray, hashes []uint64, in fence, found []bool) error {
	answers, count := make([]bool, len(hashes)), 0
	for i := range hashes {
		switch i % 5 {
		case 2:
			hashes[i] = hashes[i-1]
		case 4:
			hashes[i] = hashes[i-1]&^math.MaxUint32 | hashes[i]&math.MaxUint32
		}
		answers[i] = want.contains(hashes[i])
		count += keyhash.OneIf(answers[i])
		want.add(hashes[i])
	}
	before := bytes.Clone(f.data)
	plain := *f
	for name, batch := range map[string]func([]uint64, []bool) int{"Filter": plain.TestAndAddHashBatch, "Concurrent": f.ToConcurrent().TestAndAddHashBatch} {
		copy(plain.data, before)
		for i := range found {
			found[i] = !answers[i]
		}
		if got := batch(in.hashes(hashes), found); got != count || !slices.Equal(found, answers) || !bytes.Equal(plain.data, want.data) {
			return fmt.Errorf("%s's TestAndAddHashBatch sets other bits or gives other answers, and counts %d for %d", name, got, count)
		}
	}
	return nil
}

// A probe must look at every one of a key's bits, and at no other.
func TestKernelsTestEachBit(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for k := 1; k <= model.MaxK; k++ {
			plan := Plan{Blocks: 1, K: k, BlocksPerKey: 1}
			for rotation, h := range testkit.Hashes(uint64(k), lanes) {
				h = h&^7 | uint64(rotation)
				own := newBlockArray(plan, make([]byte, blockBytes))
				insertGeneric(&own, h)
				f := newCore(plan, keyhash.Hasher{}, nil, bytes.Repeat([]byte{0xff}, blockBytes))
				for bit := range blockBits {
					mask := byte(1) << (bit % 8)
					want := own.data[bit/8]&mask == 0
					f.data[bit/8] ^= mask
					if f.ContainsHash(h) != want || f.ContainsHashBatch([]uint64{h}, make([]bool, 1)) != keyhash.OneIf(want) {
						t.Fatalf("k %d, hash %#x, bit %d clear: want %v", k, h, bit, want)
					}
					f.data[bit/8] ^= mask
				}
			}
		}
	})
}
