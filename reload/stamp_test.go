package reload

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/blocked/blocked/internal/osfile"
	"github.com/blocked/blocked/internal/testkit"
)

// Each of the two must do without the other.
func TestStampSeesContentAndChangeTime(t *testing.T) {
	path, data := filepath.Join(t.TempDir(), "file"), make([]byte, 10_000)
	write := func(at int) {
		data[at]++
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)); err != nil {
			t.Fatal(err)
		}
	}
	write(0)
	before := testkit.Must(stampOf(path))
	write(len(data) - 1)
	before.changed = osfile.ChangeTime(path)
	if before.isCurrent(path) {
		t.Error("a new checksum is not seen")
	}

	before = testkit.Must(stampOf(path))
	if before.changed == 0 {
		t.Skip("this system has no change time")
	}
	for osfile.ChangeTime(path) == before.changed {
		time.Sleep(time.Millisecond) // the file system's clock is coarse
		write(len(data) / 2)
	}
	if before.isCurrent(path) {
		t.Error("a write in the middle is not seen")
	}
}
