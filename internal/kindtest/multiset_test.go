package kindtest

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/testkit"
)

// multiset is a kind that can be full, and that counts its keys exactly.
type multiset interface {
	filter
	TryAddUint64(key uint64) error
	TryAddUint64Batch(keys []uint64) (int, error)
	TryTestAndAddUint64Batch(keys []uint64, found []bool) (int, error)
	RemoveUint64(key uint64) bool
	RemoveUint64Batch(keys []uint64, removed []bool) int
	Clear()
}

func TestFingerprintKindsAgainstAMultiset(t *testing.T) {
	for _, k := range kinds {
		if _, ok := k.zero().(multiset); !ok {
			continue
		}
		for seed := range uint64(testkit.Scaled(300)) {
			random := rand.New(rand.NewPCG(seed, 8))
			// The rates give every width of slot.
			rate, capacity := 1/float64(uint64(2)<<(seed%28)), 1+random.Uint64N(600)
			f := testkit.Must(k.build(capacity, rate, nil, blocked.WithSeed(seed))).(multiset)
			if refusals := churn(t, f, random, capacity); refusals == 0 {
				t.Errorf("%s, seed %d: it was never full", k.name, seed)
			}
		}
	}
}

// churn fills f to refusal and drains it, twice, and holds it against the list of its keys.
func churn(t *testing.T, f multiset, random *rand.Rand, capacity uint64) (refusals int) {
	var held []uint64
	found := make([]bool, 2*capacity+100)
	for round := range 40 {
		keys := make([]uint64, capacity/4+10)
		for i := range keys {
			keys[i] = random.Uint64N(2 * capacity * (1 + uint64(round)%4))
		}
		switch filling := round%20 < 12; {
		case filling && round%3 == 0:
			for _, key := range keys {
				before := testkit.Must(f.MarshalBinary())
				err := f.TryAddUint64(key)
				if err == nil {
					held = append(held, key)
					continue
				}
				refusals++
				if !errors.Is(err, blocked.ErrFull) || !bytes.Equal(before, testkit.Must(f.MarshalBinary())) {
					t.Fatalf("a refused add changed the filter, or gave %v", err)
				}
				break
			}
		case filling && round%3 == 1:
			n, _ := f.TryAddUint64Batch(keys)
			held = append(held, keys[:n]...)
		case filling:
			first := f.ContainsUint64(keys[0])
			n, _ := f.TryTestAndAddUint64Batch(keys, found)
			held = append(held, keys[:n]...)
			if n > 0 && found[0] != first {
				t.Fatal("TryTestAndAdd and Contains disagree")
			}
		default:
			random.Shuffle(len(held), func(i, j int) { held[i], held[j] = held[j], held[i] })
			n := min(len(held), len(keys)/2)
			if f.RemoveUint64Batch(held[:n], found) != n || !f.ContainsUint64(1<<40) && f.RemoveUint64(1<<40) {
				t.Fatal("an added key was not removed, or an absent one was")
			}
			held = held[n:]
		}
		if err := f.UnmarshalBinary(testkit.Must(f.MarshalBinary())); err != nil {
			t.Fatal(err)
		}
		if f.ContainsUint64Batch(held, found) != len(held) || f.Stats().Count != uint64(len(held)) {
			t.Fatalf("round %d: a key is absent, or the count is %d for %d keys", round, f.Stats().Count, len(held))
		}
	}
	f.RemoveUint64Batch(held, found)
	drained := testkit.Must(f.MarshalBinary())
	f.Clear()
	if !bytes.Equal(drained, testkit.Must(f.MarshalBinary())) {
		t.Fatal("removing every key left something behind")
	}
	return refusals
}
