package container

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/option"
)

// content is what a container holds.
type content struct {
	header  Header
	payload []byte
}

func sample(payloadLen int, metadata Metadata) content {
	payload := make([]byte, payloadLen)
	_, _ = rand.NewChaCha8([32]byte{}).Read(payload)
	return content{Header{
		Kind: Blocked, Hashing: keyhash.Spec{Seed: 7, IgnoreCase: true}, Capacity: 1 << 40, Rate: 0.01,
		Params: Params{1, 2, 3, 4, 5, 6}, PayloadLen: uint64(payloadLen), Metadata: metadata,
	}, payload}
}

func small() content { return sample(64, Metadata{"a": "1", "b": "é"}) }

func (c *content) WriteTo(w io.Writer) (int64, error) { return Write(w, c.header, c.payload) }

func (c *content) decode(r *Reader) (err error) {
	c.header = r.Header
	c.payload, err = r.Payload()
	return err
}

func (c *content) attach(h *Header, payload []byte) error {
	c.header, c.payload = *h, bytes.Clone(payload)
	return nil
}

func encoded(tb testing.TB, c content) []byte {
	tb.Helper()
	data, err := Marshal(&c, c.header.FileSize())
	must(tb, err)
	return data
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func saved(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "filter")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

// reseal makes every checksum that data has room for valid.
func reseal(data []byte) []byte {
	if len(data) < headerSize+trailerSize {
		return data
	}
	if n := padded(le.Uint64(data[atMetadataLen:])); n <= uint64(len(data)-headerSize) {
		le.PutUint64(data[atMetadataSum:], xxh3.Hash(data[headerSize:][:n]))
	}
	le.PutUint64(data[atHeaderSum:], xxh3.Hash(data[:atHeaderSum]))
	end := len(data) - trailerSize
	le.PutUint64(data[end:], xxh3.Hash(data[:end]))
	return data
}

func verified(image Image, err error) error {
	if err != nil {
		return err
	}
	return errors.Join(image.Verify(), image.Close())
}

// eachLoader loads data in every way, and reports each outcome. It uses the file at path, unless that is empty.
func eachLoader(t *testing.T, path string, data []byte, report func(loader string, got content, err error)) {
	t.Helper()
	var c content
	done := func(loader string, err error) {
		report(loader, c, err)
		c = content{}
	}
	for name, r := range map[string]io.Reader{
		"sized":    bytes.NewReader(data),
		"one byte": iotest.OneByteReader(bytes.NewReader(data)),
		"halves":   iotest.DataErrReader(iotest.HalfReader(bytes.NewReader(data))),
	} {
		_, err := Read(r, Blocked, c.decode)
		done("Read "+name, err)
	}
	done("Unmarshal", Unmarshal(data, Blocked, c.decode))
	if path != "" {
		must(t, os.WriteFile(path, data, 0o600))
		done("ReadFile", ReadFile(path, Blocked, c.decode))
	}
	for name, given := range map[string]option.Names{"in place": 0, "preload": option.Preload, "copy": option.PrivateCopy} {
		v := &option.Values{Given: given}
		done("View "+name, verified(View(data, Blocked, v, c.attach)))
		if path != "" {
			done("Open "+name, verified(Open(path, Blocked, v, c.attach)))
		}
	}
}

func TestRoundTrip(t *testing.T) {
	path := saved(t, nil)
	for _, want := range []content{
		small(),
		sample(0, Metadata{}),
		sample(1, Metadata{"": ""}),
		sample(ioChunk+1, Metadata{"k": strings.Repeat("v", MaxMetadata-9)}),
	} {
		data := encoded(t, want)
		if uint64(len(data)) != want.header.FileSize() {
			t.Errorf("%d bytes written, FileSize %d", len(data), want.header.FileSize())
		}
		eachLoader(t, path, data, func(loader string, got content, err error) {
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s of a %d-byte payload: differs, error %v", loader, len(want.payload), err)
			}
		})
	}
}

func wantRefused(t *testing.T, path, what string, data []byte, want error, text string) {
	t.Helper()
	eachLoader(t, path, data, func(loader string, _ content, err error) {
		if !errors.Is(err, want) || !strings.Contains(err.Error(), text) || errors.Is(err, io.EOF) != (len(data) == 0) {
			t.Fatalf("%s, %s: got %v, want %v with %q", what, loader, err, want, text)
		}
	})
}

func TestEachFlipAndCut(t *testing.T) {
	path, good := saved(t, nil), encoded(t, small())
	for i := range good {
		want := errs.ErrCorrupt
		if i < atVersion {
			want = errs.ErrNotFilter
		} else if i < atKind {
			want = errs.ErrUnsupported
		}
		data := bytes.Clone(good)
		data[i] ^= 1 << (i % 8)
		wantRefused(t, path, fmt.Sprint("flip at ", i), data, want, "")
		wantRefused(t, path, fmt.Sprint("cut at ", i), good[:i], errs.ErrTruncated, "")
	}
}

// A mapped file's last checksum is not read until Verify, so the metadata needs its own.
func TestFlippedMetadataIsRefusedWithoutThePayload(t *testing.T) {
	head := (&Header{Kind: Blocked, Rate: 0.5, Metadata: Metadata{"key": "value"}}).encode()
	if _, err := Peek(bytes.NewReader(head)); err != nil {
		t.Fatal(err)
	}
	for i := headerSize; i < len(head); i++ {
		flipped := bytes.Clone(head)
		flipped[i] ^= 1
		if _, err := Peek(bytes.NewReader(flipped)); !errors.Is(err, errs.ErrCorrupt) {
			t.Errorf("byte %d: %v", i, err)
		}
	}
}

func TestBadFieldsWithValidChecksums(t *testing.T) {
	path := saved(t, nil)
	word := func(n uint64) []byte { return le.AppendUint64(nil, n) }
	for _, c := range []struct {
		at    int
		value []byte
		want  error
		text  string
	}{
		{atVersion, []byte{2}, errs.ErrUnsupported, "version 2"},
		{atKind, []byte{99}, errs.ErrUnsupported, "kind of filter 99"},
		{atHash, []byte{98}, errs.ErrUnsupported, "hash function 98"},
		{atFlags, []byte{0x81}, errs.ErrUnsupported, "flags 0x80"},
		{atSecretCheck, []byte{1}, errs.ErrCorrupt, "secret"},
		{atRate, word(math.Float64bits(math.NaN())), errs.ErrCorrupt, "rate is NaN"},
		{atRate, word(math.Float64bits(1)), errs.ErrCorrupt, "rate is 1"},
		{atPayloadLen, word(math.MaxUint64), errs.ErrCorrupt, "claims a payload"},
		{atMetadataLen, word(MaxMetadata + 1), errs.ErrCorrupt, "limit is 65536"},
		{headerSize, []byte{255, 255, 255, 255}, errs.ErrCorrupt, "runs past"},
		{headerSize + 4, []byte{255}, errs.ErrCorrupt, "UTF-8"},
		{headerSize + 4, []byte("b"), errs.ErrCorrupt, "repeated"},
		{headerSize + 4, []byte("c"), errs.ErrCorrupt, "out of order"},
		{headerSize + 63, []byte{1}, errs.ErrCorrupt, "padding"},
	} {
		data := encoded(t, small())
		copy(data[c.at:], c.value)
		wantRefused(t, path, c.text, reseal(data), c.want, c.text)
	}
}

func TestAnotherKind(t *testing.T) {
	if err := Unmarshal(encoded(t, small()), Blocked+1, nil); !errors.Is(err, errs.ErrKind) {
		t.Errorf("got %v", err)
	}
}

func TestHugeClaimsAllocateLittle(t *testing.T) {
	path := saved(t, nil)
	for _, claim := range []uint64{8 << 20, 1 << 30, 1 << 38, maxPayload} {
		data := encoded(t, small())
		le.PutUint64(data[atPayloadLen:], claim)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		wantRefused(t, path, fmt.Sprint("claim of ", claim), reseal(data), errs.ErrTruncated, "")
		runtime.ReadMemStats(&after)
		if n := after.TotalAlloc - before.TotalAlloc; n > 1<<20 {
			t.Errorf("a claim of %d bytes allocated %d", claim, n)
		}
	}
}

func TestBytesPastTheEnd(t *testing.T) {
	one := encoded(t, small())
	two := slices.Concat(one, one)
	eachLoader(t, saved(t, nil), two, func(loader string, _ content, err error) {
		want := errs.ErrCorrupt
		if strings.HasPrefix(loader, "Read ") {
			want = nil
		}
		if !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", loader, err, want)
		}
	})
	src := bytes.NewReader(two)
	for i, r := range []io.Reader{io.MultiReader(src), src} {
		n, err := Read(r, Blocked, new(content).decode)
		if err != nil || n != int64(len(one)) || src.Len() != len(one)*(1-i) {
			t.Errorf("container %d: consumed %d, left %d, error %v", i, n, src.Len(), err)
		}
	}
}

var errDevice = errors.New("device failed")

func TestFailingReader(t *testing.T) {
	data := encoded(t, small())
	for cause, want := range map[error]error{errDevice: errDevice, fmt.Errorf("wrapped: %w", io.EOF): errs.ErrTruncated} {
		for i := 1; i < len(data); i++ {
			n, err := Read(io.MultiReader(bytes.NewReader(data[:i]), iotest.ErrReader(cause)), Blocked, new(content).decode)
			if n != int64(i) || !errors.Is(err, want) || errors.Is(err, io.EOF) {
				t.Fatalf("%v after %d bytes: got %d, %v", cause, i, n, err)
			}
		}
	}
}

// fullWriter takes room bytes, and then returns err.
type fullWriter struct {
	room int
	err  error
}

func (w *fullWriter) Write(p []byte) (int, error) {
	n := min(len(p), w.room)
	w.room -= n
	if n < len(p) {
		return n, w.err
	}
	return n, nil
}

func TestFailingWriter(t *testing.T) {
	c := small()
	for cause, want := range map[error]error{errDevice: errDevice, nil: io.ErrShortWrite} {
		for room := range len(encoded(t, c)) {
			if n, err := c.WriteTo(&fullWriter{room, cause}); n != int64(room) || !errors.Is(err, want) {
				t.Fatalf("room for %d: got %d, %v; want %v", room, n, err, want)
			}
		}
	}
	if _, err := WriteFunc(io.Discard, c.header, func(io.Writer) error { return nil }); err == nil {
		t.Error("a missing payload was accepted")
	}
}

func TestImageCopiesOnlyWhatVerifies(t *testing.T) {
	data := encoded(t, small())
	image, err := View(data, Blocked, &option.Values{}, new(content).attach)
	must(t, err)
	var out bytes.Buffer
	if _, err := image.WriteTo(&out); err != nil || !bytes.Equal(out.Bytes(), data) {
		t.Errorf("the copy differs, error %v", err)
	}
	data[len(data)-trailerSize-1] ^= 1
	if n, err := image.WriteTo(&out); n != 0 || !errors.Is(err, errs.ErrCorrupt) {
		t.Errorf("damaged: got %d, %v", n, err)
	}
}

func TestMetadataLimits(t *testing.T) {
	for name, c := range map[string]struct {
		key, value string
		want       error
	}{
		"at the limit": {"k", strings.Repeat("v", MaxMetadata-9), nil},
		"past it":      {"k", strings.Repeat("v", MaxMetadata-8), errs.ErrInvalid},
		"bad key":      {"\xff", "", errs.ErrInvalid},
		"bad value":    {"", "\xff", errs.ErrInvalid},
	} {
		if _, err := NewMetadata(map[string]string{c.key: c.value}); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

// FuzzLoad checks that whatever loads is written back as the same bytes.
func FuzzLoad(f *testing.F) {
	for _, c := range []content{small(), sample(0, nil)} {
		f.Add(encoded(f, c), true)
		f.Add(encoded(f, c)[:headerSize+4], false)
	}
	f.Fuzz(func(t *testing.T, data []byte, fixSums bool) {
		data = bytes.Clone(data)
		if fixSums {
			reseal(data)
		}
		whole := Unmarshal(data, Blocked, new(content).decode) == nil
		eachLoader(t, "", data, func(loader string, got content, err error) {
			if err != nil {
				if whole {
					t.Errorf("%s refuses what Unmarshal loads: %v", loader, err)
				}
			} else if !bytes.HasPrefix(data, encoded(t, got)) {
				t.Errorf("%s loads what is written differently", loader)
			}
		})
	})
}
