package blocked

import (
	"bytes"
	"errors"
	"io"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/testkit"
)

func saveTemp(tb testing.TB, data []byte) string {
	path := filepath.Join(tb.TempDir(), "filter")
	if err := os.WriteFile(path, data, 0o444); err != nil {
		tb.Fatal(err)
	}
	return path
}

// verifyingLoaders are all the ways to load a filter and check its checksum.
func verifyingLoaders(t *testing.T, opts ...Option) map[string]func(data []byte) (Source, error) {
	verified := func(m *Mapped, err error) (Source, error) {
		if err != nil {
			return nil, err
		}
		t.Cleanup(func() { _ = m.Close() })
		return m, m.Verify()
	}
	with := func(extra Option) []Option { return append([]Option{extra}, opts...) }
	return map[string]func([]byte) (Source, error){
		"Read":      func(b []byte) (Source, error) { return Read(iotest.OneByteReader(bytes.NewReader(b)), opts...) },
		"ReadFile":  func(b []byte) (Source, error) { return ReadFile(saveTemp(t, b), opts...) },
		"View":      func(b []byte) (Source, error) { return verified(View(b, opts...)) },
		"View copy": func(b []byte) (Source, error) { return View(b, with(WithPrivateCopy())...) },
		"Open":      func(b []byte) (Source, error) { return verified(Open(saveTemp(t, b), opts...)) },
		"preload":   func(b []byte) (Source, error) { return verified(Open(saveTemp(t, b), with(WithPreload())...)) },
		"Open copy": func(b []byte) (Source, error) { return Open(saveTemp(t, b), with(WithPrivateCopy())...) },
		"ReadFrom": func(b []byte) (Source, error) {
			f := testkit.Must(New(0, 0.5, opts...))
			_, err := f.ReadFrom(bytes.NewReader(b))
			return f, err
		},
		"UnmarshalBinary": func(b []byte) (Source, error) {
			f := testkit.Must(New(0, 0.5, opts...))
			return f, f.UnmarshalBinary(b)
		},
	}
}

func TestRoundTrips(t *testing.T) {
	keys := testkit.Keys("Key", 1000)
	for name, opts := range optionSets() {
		f := filled(1000, 1e-4, keys, opts...)
		path := filepath.Join(t.TempDir(), "filter")
		if err := f.WriteFile(path); err != nil {
			t.Fatal(err)
		}
		data := testkit.Must(os.ReadFile(path))
		reversed := slices.Clone(keys)
		slices.Reverse(reversed)
		if !bytes.Equal(data, testkit.Must(filled(1000, 1e-4, reversed, opts...).MarshalBinary())) {
			t.Errorf("%s: the bytes depend on the order of the keys", name)
		}
		for loader, load := range verifyingLoaders(t, opts...) {
			g, err := load(data)
			if err != nil || !f.Equal(g) || g.source().Plan() != f.Plan() {
				t.Fatalf("%s, %s: another filter, or the error %v", name, loader, err)
			}
			wantAll(t, g, keys)
			var again bytes.Buffer
			if n, err := g.(io.WriterTo).WriteTo(&again); err != nil || int(n) != len(data) || !bytes.Equal(again.Bytes(), data) {
				t.Errorf("%s, %s: saves other bytes: %v", name, loader, err)
			}
		}
	}
}

func TestDamageIsRefused(t *testing.T) {
	data := testkit.Must(filled(20, 0.01, testkit.Keys("k", 20), WithMetadata(map[string]string{"a": "b"})).MarshalBinary())
	for name, load := range verifyingLoaders(t) {
		for i := range data {
			flipped := slices.Clone(data)
			flipped[i] ^= 1 << (i % 8)
			if _, err := load(flipped); !errors.Is(err, ErrCorrupt) && !errors.Is(err, ErrNotFilter) && !errors.Is(err, ErrUnsupported) {
				t.Fatalf("%s, byte %d flipped: %v", name, i, err)
			}
			if _, err := load(data[:i]); !errors.Is(err, ErrTruncated) {
				t.Fatalf("%s, cut to %d bytes: %v", name, i, err)
			}
		}
	}
}

func TestDamageIsNotCopied(t *testing.T) {
	f := filled(20, 0.01, testkit.Keys("k", 20))
	data := testkit.Must(f.MarshalBinary())
	data[len(data)-20]++
	m := testkit.Must(View(data))
	_, cloning := m.Clone()
	_, shrinking := m.Shrink(1)
	_, writing := m.WriteTo(io.Discard)
	for _, err := range []error{cloning, shrinking, writing, f.Union(m), f.Intersect(m)} {
		wantError(t, err, ErrCorrupt, "checksum")
	}
}

func TestContradictoryHeadersAreRefused(t *testing.T) {
	for _, params := range []container.Params{
		{0, 6, 1}, {2, 6, 1}, {1<<58 + 1, 6, 1}, {1, 0, 1}, {1, 17, 1}, {1, 1<<32 + 6, 1}, {1, 6, 0}, {1, 6, 5}, {1, 6, 1, 1},
	} {
		var buf bytes.Buffer
		testkit.Must(container.Write(&buf, container.Header{Kind: container.Blocked, Rate: 0.1, Params: params}, make([]byte, blockBytes)))
		for name, load := range verifyingLoaders(t) {
			if _, err := load(buf.Bytes()); !errors.Is(err, ErrCorrupt) {
				t.Errorf("%s, %v: %v", name, params, err)
			}
		}
	}
}

func TestLoaderOptionsMustAgreeWithTheFile(t *testing.T) {
	data := testkit.Must(filled(1, 0.1, nil).MarshalBinary())
	for text, opt := range map[string]Option{"seed 0, not 1": WithSeed(1), "letter case": WithIgnoreCase(), "1 blocks per key, not 2": WithBlocksPerKey(2)} {
		_, err := View(data, opt)
		wantError(t, err, ErrIncompatible, text)
	}
}

func TestFiltersFollowEachOtherInAStream(t *testing.T) {
	a, b := filled(10, 0.1, testkit.Keys("a", 10)), filled(99, 0.1, testkit.Keys("b", 99))
	var stream bytes.Buffer
	size := testkit.Must(a.WriteTo(&stream))
	testkit.Must(b.WriteTo(&stream))
	var f Filter
	if n, err := f.ReadFrom(&stream); err != nil || n != size || !f.Equal(a) || !testkit.Must(Read(&stream)).Equal(b) {
		t.Errorf("read %d bytes of %d: %v", n, size, err)
	}
	if _, err := f.ReadFrom(&stream); !errors.Is(err, io.EOF) || !f.Equal(a) {
		t.Errorf("at the end: %v, or the receiver changed", err)
	}
}

func TestViewAtAnyAlignment(t *testing.T) {
	keys := testkit.Keys("key", 300)
	data := testkit.Must(filled(300, 1e-4, keys).MarshalBinary())
	eachKernel(t, func(t *testing.T) {
		for shift := range 64 {
			moved := append(make([]byte, shift), data...)[shift:]
			m := testkit.Must(View(moved))
			wantAll(t, m, keys)
			clear(moved)
			if m.Contains(keys[0]) {
				t.Fatal("View made a copy")
			}
		}
	})
}

func TestUseAfterClosePanics(t *testing.T) {
	f := filled(10, 0.1, nil)
	eachKernel(t, func(t *testing.T) {
		m := testkit.Must(Open(saveTemp(t, testkit.Must(f.MarshalBinary()))))
		if err := errors.Join(m.Close(), m.Close()); err != nil {
			t.Fatal(err)
		}
		for _, call := range []func(){
			func() { m.Contains(nil) },
			func() { m.ContainsUint64(1) },
			func() { m.ContainsHash(1) },
			func() { m.ContainsBatch([][]byte{nil}, make([]bool, 1)) },
			func() { m.ContainsHashBatch([]uint64{1}, make([]bool, 1)) },
			func() { m.Stats() },
			func() { m.Hash(nil) },
			func() { m.Equal(f) },
			func() { _ = m.Verify() },
			func() { _ = f.Union(m) },
			func() { _, _ = m.Clone() },
			func() { _, _ = m.Shrink(1) },
			func() { _, _ = m.WriteTo(io.Discard) },
		} {
			testkit.Panics(t, "closed", call)
		}
	})
}

// sparseFile writes an empty filter of that many blocks as a file with a hole, and
// returns where its payload starts. The file's checksum is wrong.
func sparseFile(tb testing.TB, blocks uint64) (file *os.File, payloadAt int64) {
	file = testkit.Must(os.Create(filepath.Join(tb.TempDir(), "sparse")))
	tb.Cleanup(func() { _ = file.Close() })
	header := container.Header{Kind: container.Blocked, Rate: 0.01, Params: container.Params{blocks, 6, 1}, PayloadLen: blocks * blockBytes}
	payloadAt, _ = container.WriteFunc(file, header, func(io.Writer) error { return io.EOF })
	if err := file.Truncate(int64(header.FileSize())); err != nil {
		tb.Fatal(err)
	}
	return file, payloadAt
}

func TestBlocksPast4GiBAreUsed(t *testing.T) {
	const blocks = 5 << 30 / blockBytes
	file, payloadAt := sparseFile(t, blocks)
	if bits.UintSize == 32 {
		_, err := Open(file.Name())
		wantError(t, err, ErrTooLarge, "this platform")
		return
	}
	hashes := testkit.Hashes(1, 200)
	for i := range hashes {
		hashes[i] |= 7 << 61 // the last eighth of the file
		if i%2 == 0 {
			index, _ := bits.Mul64(hashes[i], blocks)
			one := newBlockArray(Plan{Blocks: 1, K: 6, BlocksPerKey: 1}, make([]byte, blockBytes))
			insertGeneric(&one, hashes[i])
			testkit.Must(file.WriteAt(one.data, payloadAt+int64(index*blockBytes)))
		}
	}
	eachKernel(t, func(t *testing.T) {
		m := testkit.Must(Open(file.Name()))
		defer m.Close()
		found := make([]bool, len(hashes))
		m.ContainsHashBatch(hashes, found)
		for i, h := range hashes {
			if want := i%2 == 0; found[i] != want || m.ContainsHash(h) != want {
				t.Fatalf("hash %#x: want %v", h, want)
			}
		}
	})
}
