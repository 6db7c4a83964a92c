package kindtest

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/bloom"
	"github.com/blocked/blocked/counting"
	"github.com/blocked/blocked/cuckoo"
	"github.com/blocked/blocked/fuse"
	"github.com/blocked/blocked/internal/testkit"
	"github.com/blocked/blocked/quotient"
	"github.com/blocked/blocked/scalable"
	"github.com/blocked/blocked/window"
)

// The table came from the first release, and is never written again: stored shards must merge with new ones.
func TestSizesNeverChange(t *testing.T) {
	want := strings.Split(strings.TrimSpace(string(testkit.Must(os.ReadFile("../../testdata/sizes.txt")))), "\n")
	var got sizeTable
	got.addPlanned()
	got.addBuilt()
	if len(got) != len(want) {
		t.Fatalf("%d rows, and the table has %d", len(got), len(want))
	}
	for i, row := range got {
		if row != strings.TrimSpace(want[i]) {
			t.Errorf("got  %s\nwant %s", row, want[i])
		}
	}
}

type sizeTable []string

var tableRates = []float64{0.5, 0.1, 0.01, 1e-3, 9e-4, 1e-4, 1e-6, 1e-9, 1e-12}

func (s *sizeTable) add(call, size string, err error) {
	if err != nil {
		size = "refused"
	}
	*s = append(*s, call+": "+size)
}

// addPlanned adds the sizes that need no allocation.
func (s *sizeTable) addPlanned() {
	for _, n := range []uint64{0, 1, 100, 12_345, 1e6, 5e8, 1e11} {
		plan := func(call string, p blocked.Plan, err error) {
			s.add(call, fmt.Sprintf("blocks=%d k=%d per_key=%d rate=%v", p.Blocks, p.K, p.BlocksPerKey, p.TargetRate), err)
		}
		for perKey := 1; perKey <= 4; perKey++ {
			option := blocked.WithBlocksPerKey(perKey)
			for _, rate := range tableRates {
				p, err := blocked.PlanForRate(n, rate, option)
				plan(fmt.Sprintf("PlanForRate(%d, %v, %d)", n, rate, perKey), p, err)
			}
			for _, bits := range []float64{1.5, 10, 40} {
				p, err := blocked.PlanForBitsPerKey(n, bits, option)
				plan(fmt.Sprintf("PlanForBitsPerKey(%d, %v, %d)", n, bits, perKey), p, err)
			}
			for _, budget := range []uint64{100, 1e6, 1 << 37} {
				p, err := blocked.PlanForBytes(n, budget, option)
				plan(fmt.Sprintf("PlanForBytes(%d, %d, %d)", n, budget, perKey), p, err)
			}
		}
		for _, rate := range tableRates {
			p, err := blocked.PlanForRate(n, rate)
			plan(fmt.Sprintf("PlanForRate(%d, %v)", n, rate), p, err)
			p, err = blocked.PlanForRate(n, rate, blocked.WithAutoBlocksPerKey())
			plan(fmt.Sprintf("PlanForRate(%d, %v, auto)", n, rate), p, err)
			bytesFor := func(name string, size func(uint64, float64) (uint64, error)) {
				bytes, err := size(n, rate)
				s.add(fmt.Sprintf("%s.BytesFor(%d, %v)", name, n, rate), fmt.Sprint(bytes), err)
			}
			bytesFor("counting", counting.BytesFor)
			bytesFor("cuckoo", cuckoo.BytesFor)
			bytesFor("fuse", fuse.BytesFor)
			bytesFor("quotient", quotient.BytesFor)
		}
	}
}

// addBuilt adds the layouts that only a filter shows.
func (s *sizeTable) addBuilt() {
	for _, n := range []uint64{1, 100, 12_345} {
		keys := testkit.Keys("key", 5*int(n))
		for _, rate := range tableRates {
			layout := func(call string, f interface{ Stats() blocked.Stats }, err error) {
				var is blocked.Stats
				if err == nil {
					is = f.Stats()
				}
				s.add(fmt.Sprintf("%s(%d, %v)", call, n, rate), fmt.Sprintf("bytes=%d k=%d per_key=%d parts=%d fingerprint=%d capacity=%d",
					is.Bytes, is.K, is.BlocksPerKey, is.Parts, is.FingerprintBits, is.Capacity), err)
			}
			for _, name := range []string{"counting", "cuckoo", "fuse", "quotient"} {
				f, err := kindNamed(name).build(n, rate, keys[:n])
				layout(name, f, err)
			}
			grown, err := scalable.New(n, rate)
			layout("scalable", grown, err)
			if err == nil {
				_, err = grown.TryAddBatch(keys)
			}
			layout("scalable, given 5 times the keys", grown, err)
			w, err := window.New(n, rate, time.Hour)
			layout("window", w, err)
			w, err = window.New(n, rate, time.Hour, window.WithGenerations(8))
			layout("window of 8 generations", w, err)
			s.addBloom(fmt.Sprintf("bloom.NewWithEstimates(%d, %v)", n, rate), bloom.NewWithEstimates(uint(n), rate))
		}
		for _, k := range []uint{1, 7, 20} {
			s.addBloom(fmt.Sprintf("bloom.New(%d, %d)", 100*n, k), bloom.New(uint(100*n), k))
		}
	}
}

func (s *sizeTable) addBloom(call string, f *bloom.BloomFilter) {
	saved := testkit.Must(f.MarshalBinary())
	const prefix = 24 // before the container
	var inner blocked.Filter
	if err := inner.UnmarshalBinary(saved[prefix:]); err != nil {
		panic(err)
	}
	p := inner.Plan()
	s.add(call, fmt.Sprintf("m=%d hashes=%d blocks=%d k=%d per_key=%d", f.Cap(), f.K(), p.Blocks, p.K, p.BlocksPerKey), nil)
}
