//go:build unix || windows

package osfile

import (
	"os"
	"strings"
	"testing"
)

// mapped returns a new file and its mapping, which outlives the open file.
func mapped(t *testing.T, content string) (path string, data []byte) {
	t.Helper()
	path = newFile(t, content)
	f, err := os.Open(path)
	must(t, err)
	defer f.Close()
	data, unmap, err := Map(f, int64(len(content)))
	must(t, err)
	t.Cleanup(func() { must(t, unmap()) })
	return path, data
}

func TestMapAndPreload(t *testing.T) {
	for _, n := range []int{1, 2048, 100_001} {
		content := strings.Repeat("ab", n)
		_, data := mapped(t, content)
		must(t, Preload(data))
		if string(data) != content {
			t.Errorf("the mapping of %d bytes differs", len(content))
		}
	}
}
