package kindtest

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/testkit"
)

// namesTheDamage reports whether err is one of those that say what is wrong with a file.
func namesTheDamage(err error) bool {
	return slices.ContainsFunc([]error{
		blocked.ErrNotFilter, blocked.ErrUnsupported, blocked.ErrTruncated, blocked.ErrCorrupt,
	}, func(cause error) bool { return errors.Is(err, cause) })
}

// verifyingReads gives data to each reader that checks all of it, and returns their errors.
func (k kind) verifyingReads(t *testing.T, data []byte, path string) (failures []error) {
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	_, streamErr := k.read(io.MultiReader(bytes.NewReader(data)))
	_, fileErr := k.readFile(path)
	failures = append(failures, streamErr, fileErr, k.zero().UnmarshalBinary(data))
	if k.open != nil {
		_, copyErr := k.view(data, blocked.WithPrivateCopy())
		m, err := k.open(path)
		if err == nil {
			err = errors.Join(m.Verify(), m.Close())
		}
		failures = append(failures, copyErr, err)
	}
	return failures
}

func TestEachFlipAndCutIsRefused(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		data := testkit.Must(testkit.Must(k.build(40, 0.01, goldenKeys[:40], goldenOptions...)).MarshalBinary())
		path := filepath.Join(t.TempDir(), "f")
		if err := errors.Join(k.verifyingReads(t, data, path)...); err != nil {
			t.Fatal(err)
		}
		for i := range data {
			flipped := bytes.Clone(data)
			flipped[i] ^= 1 << (i % 8)
			for reader, err := range k.verifyingReads(t, flipped, path) {
				if !namesTheDamage(err) {
					t.Fatalf("byte %d flipped, reader %d: %v", i, reader, err)
				}
			}
			for reader, err := range k.verifyingReads(t, data[:i], path) {
				if !errors.Is(err, blocked.ErrTruncated) {
					t.Fatalf("cut to %d bytes, reader %d: %v", i, reader, err)
				}
			}
		}
	})
}

var errDevice = errors.New("the device failed")

// brokenWriter takes room bytes, and then returns err. If that is nil, it writes short without an error.
type brokenWriter struct {
	room int
	err  error
}

func (w *brokenWriter) Write(p []byte) (int, error) {
	n := min(len(p), w.room)
	w.room -= n
	if n < len(p) {
		return n, w.err
	}
	return n, nil
}

func TestFailingAndOneByteStreams(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		data := k.golden()
		f := testkit.Must(k.read(iotest.DataErrReader(iotest.OneByteReader(bytes.NewReader(data)))))
		writers := []io.WriterTo{f}
		if k.view != nil {
			writers = append(writers, testkit.Must(k.view(data)))
		}
		for at := range data {
			n, err := f.ReadFrom(io.MultiReader(bytes.NewReader(data[:at]), iotest.ErrReader(errDevice)))
			if n != int64(at) || !errors.Is(err, errDevice) {
				t.Fatalf("a reader that fails at %d: %d bytes, %v", at, n, err)
			}
			for _, from := range writers {
				for given, want := range map[error]error{errDevice: errDevice, nil: io.ErrShortWrite} {
					if n, err := from.WriteTo(&brokenWriter{at, given}); n != int64(at) || !errors.Is(err, want) {
						t.Fatalf("a writer that stops at %d: %d bytes, %v", at, n, err)
					}
				}
			}
		}
		if !bytes.Equal(testkit.Must(f.MarshalBinary()), data) {
			t.Error("the filter is not the one that was read a byte at a time")
		}
	})
}
