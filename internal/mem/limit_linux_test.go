package mem

import (
	"math"
	"os"
	"testing"
	"testing/fstest"
)

func TestCgroupLimit(t *testing.T) {
	mount := t.TempDir()
	if err := os.CopyFS(mount, fstest.MapFS{
		"a/memory.max":                   {Data: []byte("500\n")},
		"a/free/memory.max":              {Data: []byte("max\n")},
		"a/tight/memory.max":             {Data: []byte("100\n")},
		"memory/memory.limit_in_bytes":   {Data: []byte("900\n")},
		"memory/b/memory.limit_in_bytes": {Data: []byte("300\n")},
	}); err != nil {
		t.Fatal(err)
	}
	for membership, want := range map[string]uint64{
		"":                       math.MaxUint64,
		"junk\n3:cpu:/a\n0::/\n": math.MaxUint64,
		"0::/a/free\n":           500,
		"0::/a/tight\n":          100,
		"4:memory:/b\n0::/a\n":   300,
		"4:memory:/not/seen\n":   900,
	} {
		if got := cgroupLimit(mount, membership); got != want {
			t.Errorf("%q: got %d, want %d", membership, got, want)
		}
	}
}
