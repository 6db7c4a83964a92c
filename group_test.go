package blocked

import (
	"fmt"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

func TestGroupAgreesWithItsFilters(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		integers := testkit.Hashes(1, 150)
		var members []Source
		for i, u := range integers {
			f := testkit.Must(New(uint64(i), 0.2, WithSeed(5), WithBlocksPerKey(1+i%2)))
			f.AddHashBatch(testkit.Hashes(u, i))
			f.AddUint64(u)
			members = append(members, []Source{f, testkit.Must(f.Clone()).ToConcurrent(), testkit.Must(View(testkit.Must(f.MarshalBinary())))}[i%3])
		}
		g, keys, found := testkit.Must(NewGroup(members...)), formsOf(members[0].source(), integers), make([]bool, 150)
		for i, key := range keys.bytes {
			count := g.Contains(key, found)
			if g.ContainsString(keys.strings[i], found) != count || g.ContainsUint64(integers[i], found) != count || !found[i] {
				t.Fatalf("key %d: the types disagree, or its own filter lacks it", i)
			}
			for j, member := range members {
				count -= oneIf(found[j])
				if found[j] != member.source().Contains(key) {
					t.Fatalf("key %d: wrong for filter %d", i, j)
				}
			}
			if count != 0 {
				t.Fatalf("key %d: the count is off by %d", i, count)
			}
		}
	})
}

func TestGroupRefusesOtherHashing(t *testing.T) {
	f := filled(10, 0.1, nil)
	for text, opt := range map[string]Option{"seeds": WithSeed(1), "letter case": WithIgnoreCase(), "secret": WithSecret(goldenSecret)} {
		_, err := NewGroup(f, f, filled(10, 0.1, nil, opt))
		wantError(t, err, ErrIncompatible, text)
		wantError(t, err, ErrIncompatible, "filters 0 and 2")
	}
	_, err := NewGroup(f, nil)
	wantError(t, err, ErrInvalid, "filter 1")
	if g := testkit.Must(NewGroup()); g.Len() != 0 || g.Contains(nil, nil) != 0 {
		t.Error("the empty group has a filter")
	}

	g := testkit.Must(NewGroup(f))
	testkit.Panics(t, fmt.Sprint("a group of ", g.Len()), func() { g.Contains(nil, nil) })
	_ = f.UnmarshalBinary(testkit.Must(filled(10, 0.1, nil, WithSeed(1)).MarshalBinary()))
	testkit.Panics(t, "hashes differently", func() { g.Contains(nil, make([]bool, 1)) })
}
