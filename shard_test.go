package blocked_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/model"
	"github.com/blocked/blocked/internal/testkit"
)

func ExampleShard() {
	// Each filter could be on a machine of its own. All must hash alike.
	var filters [4]*blocked.Filter
	for i := range filters {
		f, err := blocked.New(250_000, 0.01)
		if err != nil {
			panic(err)
		}
		filters[i] = f
	}
	owner := func(key string) *blocked.Filter {
		return filters[blocked.Shard(filters[0].HashString(key), len(filters))]
	}
	owner("alice").AddString("alice")
	fmt.Println(owner("alice").ContainsString("alice"), owner("eve").ContainsString("eve"))
	// Output: true false
}

// The vectors are those of docs/format.md.
func TestShardVectors(t *testing.T) {
	for hash, want := range map[uint64][4]int{
		0x0000000000000000: {0, 0, 0, 0},
		0x0000000000000001: {1, 5, 641, 1377061475},
		0x8000000000000000: {0, 2, 306, 658491487},
		0x0123456789abcdef: {0, 1, 175, 375821364},
		0xffffffffffffffff: {1, 7, 928, 1993395226},
	} {
		for i, shards := range []int{2, 8, 1000, math.MaxInt32} {
			if got := blocked.Shard(hash, shards); got != want[i] {
				t.Errorf("Shard(%#x, %d) = %d, want %d", hash, shards, got, want[i])
			}
		}
	}
}

func TestShardRefusesNoShards(t *testing.T) {
	for _, shards := range []int{0, -1, math.MinInt} {
		testkit.Panics(t, "at least 1 shard", func() { blocked.Shard(1, shards) })
	}
}

func TestShardIsEvenAndNests(t *testing.T) {
	for _, shift := range []int{0, 20, 44} {
		var counts [24]uint64
		for i := range uint64(200_000) {
			shard := blocked.Shard(i<<shift, len(counts))
			counts[shard]++
			if blocked.Shard(i<<shift, 8) != shard/3 || blocked.Shard(i<<shift, 1) != 0 {
				t.Fatalf("%#x is in shard %d of 24, and not in its parent", i<<shift, shard)
			}
		}
		if model.Uneven(counts[:], 1) {
			t.Errorf("multiples of 2^%d fall as %v", shift, counts)
		}
	}
}
