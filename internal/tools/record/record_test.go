package record

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheRecordOnlyGrows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "record")
	if err := os.WriteFile(path, []byte("a\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	for i, step := range []struct {
		lines string
		add   bool
		want  string
	}{
		{"a", false, ""}, {"a b", false, "lacks"}, {"b", true, "breaks"}, {"b a", true, ""}, {"a b", false, ""}, {"a", false, "breaks"},
	} {
		err := Check(path, strings.Fields(step.lines), step.add)
		if (err == nil) != (step.want == "") || err != nil && !strings.Contains(err.Error(), step.want) {
			t.Errorf("step %d: %v", i, err)
		}
	}
}
