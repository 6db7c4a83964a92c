package blocked

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/internal/testkit"
)

func TestSpace(t *testing.T) {
	for _, c := range []struct {
		rate, most float64
		perKey     int
	}{{0.01, 10.0, 1}, {1e-3, 15.7, 1}, {1e-6, 31.8, 2}} {
		for capacity := uint64(200_000); capacity < 5e10; capacity += capacity / 7 {
			p := testkit.Must(PlanForRate(capacity, c.rate, WithBlocksPerKey(c.perKey)))
			if bits := float64(8*p.Bytes()) / float64(capacity); bits > c.most || p.RateAt(capacity) > c.rate {
				t.Errorf("%+v takes %.3f bits per key, for a rate of %g", p, bits, p.RateAt(capacity))
			}
		}
	}
}

// Shards built on different machines, or by different releases, merge only if their plans are equal.
func TestGoldenPlans(t *testing.T) {
	digest := xxh3.New()
	for perKey := 1; perKey <= maxBlocksPerKey; perKey++ {
		for _, rate := range []float64{0.9, 0.3, 0.05, 0.01, 0.002, 1e-4, 1e-6, 1e-8} {
			for capacity := uint64(0); capacity < 1e10; capacity = 7*capacity + 1 {
				p := testkit.Must(PlanForRate(capacity, rate, WithBlocksPerKey(perKey)))
				fmt.Fprintln(digest, p.Blocks, p.K, math.Float64bits(p.RateAt(capacity)))
			}
		}
	}
	if got, want := digest.Sum64(), uint64(0x211de34e703d04fc); got != want {
		t.Errorf("the plans' digest is %#x, want %#x", got, want)
	}
}

func TestSizingErrors(t *testing.T) {
	plan := func(_ Plan, err error) error { return err }
	filter := func(_ *Filter, err error) error { return err }
	for _, rate := range []float64{0, 1, 1.5, -0.01, math.NaN(), math.Inf(1)} {
		wantError(t, filter(New(10, rate)), ErrInvalid, "above 0 and below 1")
	}
	for _, bits := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		wantError(t, plan(PlanForBitsPerKey(10, bits)), ErrInvalid, "above 0")
	}
	for _, n := range []int{0, -1, 5} {
		wantError(t, filter(New(10, 0.1, WithBlocksPerKey(n))), ErrInvalid, "1 to 4")
	}
	wantError(t, filter(New(1e6, 1e-12)), ErrInvalid, "2 blocks per key would work")
	wantError(t, filter(New(math.MaxUint64, 0.01)), ErrTooLarge, "256 GiB")
	wantError(t, filter(New(10, 0.1, WithPreload())), ErrInvalid, "WithPreload")
	wantError(t, plan(PlanForBitsPerKey(math.MaxUint64, 10)), ErrTooLarge, "at most 219902325555 keys")
	wantError(t, plan(PlanForBytes(1, 63)), ErrInvalid, "64")
	wantError(t, plan(PlanForBytes(1, 1<<39)), ErrTooLarge, "256 GiB")
	wantError(t, plan(PlanForBytes(1e9, 64)), ErrInvalid, "every bit")
	wantError(t, filter(NewFromPlan(Plan{})), ErrInvalid, "block count")
	wantError(t, filter(NewFromPlan(Plan{Capacity: 1000, TargetRate: 0.01, Blocks: 2, K: 6, BlocksPerKey: 1})), ErrInvalid, "at least")
}

func TestSuggestionsWork(t *testing.T) {
	suggested := func(what string, err error) float64 {
		return testkit.Must(strconv.ParseFloat(regexp.MustCompile(what + ` of (\S+) would work`).FindStringSubmatch(err.Error())[1], 64))
	}
	for _, capacity := range []uint64{1, 1000, 1e9, 1e12} {
		_, err := PlanForRate(capacity, 1e-30)
		if _, err := PlanForRate(capacity, suggested("a rate", err)); err != nil {
			t.Error(err)
		}
	}
	_, err := PlanForRate(1e12, 0.01)
	if p, err := PlanForRate(uint64(suggested("a capacity", err)), 0.01); err != nil || p.Bytes() != 256<<30 {
		t.Errorf("%+v, %v", p, err)
	}
}

func TestOtherPlans(t *testing.T) {
	if p := testkit.Must(PlanForRate(0, 1e-9)); p.Blocks != 1 {
		t.Errorf("capacity 0: %+v", p)
	}
	if p := testkit.Must(PlanForBitsPerKey(1e6, 10)); p.K != 6 || p.TargetRate > 0.01 || p.TargetRate < 0.009 || p.Bytes() < 1_250_000 || p.Bytes() > 1_252_500 {
		t.Errorf("10 bits per key: %+v", p)
	}
	p := testkit.Must(PlanForBytes(1e6, 2e6))
	if _, err := NewFromPlan(p); err != nil || p.Bytes() > 2e6 || p.Bytes() < 1_996_000 || p.TargetRate > 1e-3 {
		t.Errorf("2 MB: %+v, %v", p, err)
	}
}
