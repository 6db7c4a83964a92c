package blocked_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/testkit"
)

func TestAutoBlocksPerKey(t *testing.T) {
	auto := blocked.WithAutoBlocksPerKey()
	t.Run("the documented figures", func(t *testing.T) {
		const n = 10_000_000
		for rate, want := range map[float64]int{0.01: 1, 1e-3: 1, 1e-4: 2, 1e-6: 2, 1e-9: 4} {
			if got := testkit.Must(blocked.PlanForRate(n, rate, auto)).BlocksPerKey; got != want {
				t.Errorf("%d blocks per key at %v, want %d", got, rate, want)
			}
		}
		bits := func(opts ...blocked.Option) float64 {
			return math.Round(float64(testkit.Must(blocked.PlanForRate(n, 1e-9, opts...)).Bytes()) * 8 / n)
		}
		if bits(auto) != 45 || bits() != 132 {
			t.Errorf("%v and %v bits per key, want 45 and 132", bits(auto), bits())
		}
	})
	for _, rate := range []float64{0.01, 1e-6, 1e-12} {
		t.Run(fmt.Sprint("constructors at ", rate), func(t *testing.T) {
			want := testkit.Must(blocked.PlanForRate(5000, rate, auto))
			plain, shared := testkit.Must(blocked.New(5000, rate, auto)), testkit.Must(blocked.NewConcurrent(5000, rate, auto))
			if plain.Plan() != want || shared.Plan() != want || want.RateAt(5000) > rate {
				t.Errorf("got %+v and %+v, want %+v", plain.Plan(), shared.Plan(), want)
			}
		})
	}
	t.Run("refused where it does not apply", func(t *testing.T) {
		_, both := blocked.New(10, 0.01, auto, blocked.WithBlocksPerKey(2))
		_, bits := blocked.PlanForBitsPerKey(10, 10, auto)
		_, bytes := blocked.PlanForBytes(10, 64, auto)
		_, planned := blocked.NewFromPlan(testkit.Must(blocked.PlanForRate(10, 0.01)), auto)
		for i, err := range []error{both, bits, bytes, planned} {
			if !errors.Is(err, blocked.ErrInvalid) {
				t.Errorf("call %d: got %v, want ErrInvalid", i, err)
			}
		}
	})
}

func TestIgnoreCaseFoldsIntegers(t *testing.T) {
	f := testkit.Must(blocked.New(1000, 1e-6, blocked.WithIgnoreCase()))
	f.AddUint64Batch([]uint64{65, 0x4100})
	if !f.ContainsUint64(97) || !f.ContainsUint64(0x6100) || f.ContainsUint64(66) {
		t.Error("the bytes of integers are not folded as documented")
	}
}
