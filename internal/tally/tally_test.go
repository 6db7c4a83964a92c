package tally

import (
	"os"
	"slices"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

func TestCounter(t *testing.T) {
	for _, n := range []int{0, 1, 513, ExactLimit, ExactLimit + 1, ExactLimit + ExactLimit/5, 3 * ExactLimit} {
		if testing.Short() && n > ExactLimit+1 {
			continue
		}
		hashes := testkit.Hashes(uint64(n), n)
		if n > 0 {
			hashes[0] = 0
		}
		var c Counter
		c.Add(hashes)
		c.Add(hashes)
		most := uint64(n)
		if n > ExactLimit {
			most += most / 45 // the margin, and five standard errors
		}
		if got := c.AtMost(); got < uint64(n) || got > most || c.Total() != 2*uint64(n) || c.Exact() != (n <= ExactLimit) {
			t.Errorf("%d hashes, twice: at most %d, of %d", n, got, c.Total())
		}
	}
}

func TestSpool(t *testing.T) {
	for _, n := range []int{0, 5, SpoolChunk, 2*SpoolChunk + 3} {
		s, hashes := Spool{Dir: t.TempDir()}, testkit.Hashes(1, n)
		for part := range slices.Chunk(hashes, 100_003) {
			if err := s.Add(part); err != nil {
				t.Fatal(err)
			}
		}
		for range 2 {
			var got []uint64
			if err := s.Replay(func(part []uint64) error { got = append(got, part...); return nil }); err != nil || !slices.Equal(got, hashes) {
				t.Errorf("%d hashes: got %d back, and %v", n, len(got), err)
			}
		}
		if s.Close(); len(testkit.Must(os.ReadDir(s.Dir))) > 0 {
			t.Error("a file is left")
		}
	}
}
