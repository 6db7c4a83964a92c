//go:build !race

// The race detector maps far more memory than these limits allow.

package kindtest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/bloom"
	"github.com/blocked/blocked/fuse"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/testkit"
)

// inChild runs the test again in a process of its own, and is true only there.
func inChild(t *testing.T) bool {
	if os.Getenv(childArgument) != "" {
		return true
	}
	if out, err := child(t, "yes").CombinedOutput(); err != nil || !bytes.Contains(out, []byte("--- PASS: "+t.Name())) {
		t.Errorf("%v:\n%.4000s", err, out)
	}
	return false
}

func limit(t *testing.T, resource int, bytes uint64) {
	if err := syscall.Setrlimit(resource, &syscall.Rlimit{Cur: bytes, Max: bytes}); err != nil {
		t.Fatal(err)
	}
}

// failsToSave checks that each kind gets want from saving over the file at path, and leaves its folder as it was.
func failsToSave(t *testing.T, filters []filter, path string, want error) {
	old := testkit.Must(os.ReadFile(path))
	for i, f := range filters {
		err := f.WriteFile(path)
		if !errors.Is(err, want) || !bytes.Equal(testkit.Must(os.ReadFile(path)), old) || len(testkit.Must(os.ReadDir(filepath.Dir(path)))) != 1 {
			t.Errorf("%s: the old file changed, another is left, or the error is %v", kinds[i].name, err)
		}
	}
}

// savedAndLoaded returns each kind's golden filter, and the path of a copy of the first in an empty folder.
func savedAndLoaded(t *testing.T, dir string) (filters []filter, path string) {
	for _, k := range kinds {
		filters = append(filters, testkit.Must(k.readFile(k.goldenPath())))
	}
	path = filepath.Join(dir, "f")
	if err := filters[0].WriteFile(path); err != nil {
		t.Fatal(err)
	}
	return filters, path
}

// A limit on the size of files fails a write part of the way, as a full disk does, and needs no mount.
func TestProcessWithAFullDisk(t *testing.T) {
	if !inChild(t) {
		return
	}
	filters, path := savedAndLoaded(t, t.TempDir())
	full := testkit.Must(os.OpenFile("/dev/full", os.O_WRONLY, 0))
	defer full.Close()
	for i, f := range filters {
		if _, err := f.WriteTo(full); !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("%s: %v", kinds[i].name, err)
		}
	}
	for _, room := range []uint64{500, 128, 0} {
		limit(t, syscall.RLIMIT_FSIZE, room)
		failsToSave(t, filters, path, syscall.EFBIG)
	}
	b := testkit.Must(fuse.NewBuilder(0.01, fuse.WithTempDir(t.TempDir())))
	b.AddHashBatch(make([]uint64, 3<<20))
	if _, err := b.Finish(); !errors.Is(err, syscall.EFBIG) {
		t.Errorf("a builder's temporary file: %v", err)
	}
}

func TestProcessInAReadOnlyFolder(t *testing.T) {
	if !inChild(t) {
		return
	}
	dir := testkit.Must(os.MkdirTemp("/tmp", "blocked")) // others may not enter t.TempDir
	defer os.RemoveAll(dir)
	filters, path := savedAndLoaded(t, dir)
	if err := errors.Join(os.Chmod(path, 0o444), os.Chmod(dir, 0o555)); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.Chmod(dir, 0o755) }()
	if os.Geteuid() == 0 { // root may write anywhere
		const nobody = 65534
		if err := syscall.Seteuid(nobody); err != nil {
			t.Fatal(err)
		}
		defer func() { _ = syscall.Seteuid(0) }()
	}
	failsToSave(t, filters, path, fs.ErrPermission)
	m := testkit.Must(blocked.Open(path))
	if err := m.Verify(); err != nil || hits(m, goldenKeys) != len(goldenKeys) || m.Close() != nil {
		t.Errorf("the file cannot be mapped there: %v", err)
	}
}

const (
	memoryCap = 256 << 20
	atPayload = 48
	atParams  = 64
)

// hugeHeader returns the start of a well-formed file whose payload has about a GiB.
func (k kind) hugeHeader() []byte {
	data := k.golden()
	claim := func(header []byte, first, payload uint64) {
		le.PutUint64(header[atParams:], first)
		le.PutUint64(header[atPayload:], payload)
	}
	const gib = 1 << 30
	switch first, second := le.Uint64(data[atParams:]), le.Uint64(data[atParams+8:]); k.name {
	case "blocked", "counting":
		claim(data, gib/64, gib)
	case "scalable", "window":
		claim(data, first, 2*gib)
		claim(data[1+bytes.Index(data[1:], []byte(container.Magic)):], gib/64, gib)
	case "fuse", "ribbon":
		claim(data, first, gib)
	case "cuckoo":
		claim(data, gib/4, gib/8*second+7)
	case "quotient":
		claim(data, gib, (gib/64+8)*(18+8*second)+7)
	}
	return resealed(data)
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestProcessWithLittleMemory(t *testing.T) {
	if !inChild(t) {
		return
	}
	runtime.GOMAXPROCS(2) // each thread's stack counts too
	limit(t, syscall.RLIMIT_DATA, memoryCap)
	for _, k := range kinds {
		golden := k.golden()
		for at := 16; at < min(len(golden)-8, 320); at += 8 {
			for _, value := range []uint64{1 << 24, 1 << 31, 1 << 32, 1 << 40, 1<<48 - 64, 1<<64 - 1} {
				data := bytes.Clone(golden)
				le.PutUint64(data[at:], value)
				k.survive(t, resealed(data))
			}
		}
		header := k.hugeHeader()
		if _, err := k.read(io.MultiReader(bytes.NewReader(header))); !errors.Is(err, blocked.ErrTruncated) {
			t.Errorf("%s, a huge header and no more: %v", k.name, err)
		}
		if _, err := k.read(io.MultiReader(bytes.NewReader(header), zeros{})); !errors.Is(err, blocked.ErrTooLarge) {
			t.Errorf("%s, a stream that is too large: %v", k.name, err)
		}
		path := filepath.Join(t.TempDir(), "sparse")
		whole := testkit.Must(container.Peek(bytes.NewReader(header)))
		if err := errors.Join(os.WriteFile(path, header, 0o644), os.Truncate(path, int64(whole.FileSize()))); err != nil {
			t.Fatal(err)
		}
		if _, err := k.readFile(path); !errors.Is(err, blocked.ErrTooLarge) {
			t.Errorf("%s, a file that is too large: %v", k.name, err)
		}
		if _, err := k.build(1e10, 0.01, nil); !errors.Is(err, blocked.ErrTooLarge) && !k.static() {
			t.Errorf("%s, a capacity that is too large: %v", k.name, err)
		}
	}
	bits := []byte{0, 0, 0, 0, 0x7f, 0, 0, 0}
	classicHeader := slices.Concat(bits, []byte{0, 0, 0, 0, 0, 0, 0, 7}, bits)
	if _, err := new(bloom.BloomFilter).ReadFrom(io.MultiReader(bytes.NewReader(classicHeader))); !errors.Is(err, blocked.ErrTruncated) {
		t.Errorf("a huge classic header: %v", err)
	}
}
