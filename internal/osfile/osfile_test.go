package osfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func newFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	must(t, WriteAtomic(path, text(content)))
	return path
}

// wantOnly checks that path holds content, and is alone in its folder.
func wantOnly(t *testing.T, path, content string) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	if string(got) != content || len(entries) != 1 {
		t.Errorf("got %q among %v, want %q alone", got, entries, content)
	}
}

func panicOf(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

func TestWriteAtomicIsAllOrNothing(t *testing.T) {
	path, failure := newFile(t, "old"), errors.New("failure")
	if err := WriteAtomic(path, func(w io.Writer) error { return errors.Join(text("half")(w), failure) }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	wantOnly(t, path, "old")

	if got := panicOf(func() {
		_ = WriteAtomic(path, func(w io.Writer) error {
			must(t, text("half")(w))
			panic("stop")
		})
	}); got != "stop" {
		t.Errorf("got the panic %v", got)
	}
	wantOnly(t, path, "old")

	must(t, WriteAtomic(path, text("new")))
	wantOnly(t, path, "new")
}

func TestWriteAtomicNamesTheBadPath(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]error{dir: errNotRegular, filepath.Join(dir, "no", "file"): fs.ErrNotExist} {
		err := WriteAtomic(path, text("new"))
		if !errors.Is(err, want) || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), tempPrefix) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}

func TestCatchFaultPassesOtherPanics(t *testing.T) {
	var err error
	got := panicOf(func() {
		defer CatchFault(debug.SetPanicOnFault(true), &err, nil)
		panic("stop")
	})
	if stillSet := debug.SetPanicOnFault(false); got != "stop" || err != nil || stillSet {
		t.Errorf("panic %v, error %v, still set %v", got, err, stillSet)
	}
}
