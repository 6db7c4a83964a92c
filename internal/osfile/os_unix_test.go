//go:build unix

package osfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/blocked/blocked/internal/errs"
)

func wantMode(t *testing.T, path string, mask, want fs.FileMode) {
	t.Helper()
	info, err := os.Lstat(path)
	must(t, err)
	if got := info.Mode() & mask; got != want {
		t.Errorf("%s has mode %v, want %v", path, got, want)
	}
}

func TestWriteAtomicKeepsPermissions(t *testing.T) {
	for _, mode := range []fs.FileMode{0o600, 0o444, 0o777} {
		path := newFile(t, "old")
		must(t, os.Chmod(path, mode))
		must(t, WriteAtomic(path, text("new")))
		wantOnly(t, path, "new")
		wantMode(t, path, fs.ModePerm, mode)
	}
}

func TestWriteAtomicFollowsLinks(t *testing.T) {
	dir, target := t.TempDir(), filepath.Join(t.TempDir(), "file")
	first, second, loop := filepath.Join(dir, "first"), filepath.Join(dir, "second"), filepath.Join(dir, "loop")
	must(t, errors.Join(os.Symlink("second", first), os.Symlink(target, second), os.Symlink("loop", loop)))
	for _, content := range []string{"created", "replaced"} {
		must(t, WriteAtomic(first, text(content)))
		wantOnly(t, target, content)
		wantMode(t, first, fs.ModeType, fs.ModeSymlink)
	}
	if err := WriteAtomic(loop, text("new")); err == nil {
		t.Error("a loop of links was accepted")
	}
}

func TestWriteAtomicRefusesFIFO(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fifo")
	must(t, unix.Mkfifo(path, 0o600))
	if err := WriteAtomic(path, text("new")); !errors.Is(err, errNotRegular) {
		t.Errorf("got %v", err)
	}
	wantMode(t, path, fs.ModeType, fs.ModeNamedPipe)
}

func TestMappingSurvivesReplacement(t *testing.T) {
	path, data := mapped(t, "old")
	must(t, WriteAtomic(path, text("new")))
	if string(data) != "old" {
		t.Errorf("the mapping holds %q", data)
	}
}

func TestPreloadFileCutShort(t *testing.T) {
	path, data := mapped(t, strings.Repeat("a", 1<<18))
	must(t, os.Truncate(path, 1))
	if err := Preload(data); !errors.Is(err, errs.ErrTruncated) {
		t.Errorf("got %v", err)
	}
}
