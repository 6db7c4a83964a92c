package container

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/internal/testkit"
)

// rivals returns a container, and valid ones of the same length to write over it.
func rivals(t *testing.T) (first []byte, others map[string][]byte) {
	const size = 3 * ioChunk
	seed, payload := sample(size, nil), sample(size, nil)
	seed.header.Hashing.Seed++
	payload.payload[size-1]++
	return encoded(t, sample(size, nil)), map[string][]byte{"seed": encoded(t, seed), "payload": encoded(t, payload)}
}

func wantCorrupt(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, errs.ErrCorrupt) {
		t.Errorf("got %v, want ErrCorrupt", err)
	}
}

// changing is a file that is written over just before one of its reads.
type changing struct {
	data, next []byte
	reads      int
}

func (c *changing) ReadAt(p []byte, offset int64) (int, error) {
	if c.reads == 0 {
		copy(c.data, c.next)
	}
	c.reads--
	return bytes.NewReader(c.data).ReadAt(p, offset)
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

func TestWrittenOver(t *testing.T) {
	first, others := rivals(t)
	for name, other := range others {
		t.Run(name+"/before each read", func(t *testing.T) {
			for reads := range 6 {
				var got content
				file := &changing{bytes.Clone(first), other, reads}
				image, err := open(file, int64(len(first)), Blocked, &option.Values{}, got.attach, func(uint64) (Image, error) {
					return Image{sealed: sealed{data: file.data}}, nil
				})
				if err == nil && image.Verify() == nil && !bytes.Equal(encoded(t, got), file.data) {
					t.Errorf("after %d reads: it verifies, but is not the file that was attached", reads)
				}
			}
		})
		t.Run(name+"/while attaching", func(t *testing.T) {
			data := bytes.Clone(first)
			_, err := View(data, Blocked, &option.Values{}, func(*Header, []byte) error { copy(data, other); return nil })
			wantCorrupt(t, err)
		})
		t.Run(name+"/after opening", func(t *testing.T) {
			data := bytes.Clone(first)
			image := testkit.Must(View(data, Blocked, &option.Values{}, new(content).attach))
			copy(data, other)
			wantCorrupt(t, image.Verify())
			_, err := image.WriteTo(io.Discard)
			wantCorrupt(t, err)
		})
	}
	t.Run("while it is copied", func(t *testing.T) {
		data, out := bytes.Clone(first), new(bytes.Buffer)
		image := testkit.Must(View(data, Blocked, &option.Values{}, new(content).attach))
		_, err := image.WriteTo(writerFunc(func(p []byte) (int, error) {
			copy(data, others["payload"])
			return out.Write(p)
		}))
		wantCorrupt(t, err)
		if Unmarshal(out.Bytes(), Blocked, new(content).decode) == nil {
			t.Error("what was written loads")
		}
	})
}

func TestOpenFromASource(t *testing.T) {
	first, others := rivals(t)
	for _, offset := range []int{0, 24} {
		f := testkit.Must(os.Open(saved(t, slices.Concat(make([]byte, offset), first))))
		defer f.Close()
		for _, name := range []option.Names{0, option.Preload, option.PrivateCopy} {
			open := func(file []byte) (Image, error) {
				source := From(option.Source{File: f, Offset: int64(offset), Head: file[:headerSize]})
				v := testkit.Must(option.Parse([]option.Option{source, option.New(name, nil)}, option.Loading))
				return Open("no such path", Blocked, &v, new(content).attach)
			}
			image := testkit.Must(open(first))
			if !bytes.Equal(testkit.Must(Marshal(&image, 0)), first) {
				t.Errorf("offset %d, option %d: the container differs", offset, name)
			}
			must(t, image.Close())
			_, err := open(others["seed"])
			wantCorrupt(t, err)
		}
	}
}

func TestNilDereferenceIsNoFault(t *testing.T) {
	var missing *Header
	data := encoded(t, small())
	wantNilDereference(t, func() {
		_, _ = View(data, Blocked, &option.Values{}, func(h *Header, _ []byte) error { *missing = *h; return nil })
	})
	image := testkit.Must(View(data, Blocked, &option.Values{}, new(content).attach))
	wantNilDereference(t, func() { _ = image.VerifyWith(func() error { return CheckRate(missing.Rate) }) })
}

func TestFingerprint(t *testing.T) {
	first, others := rivals(t)
	labelled := encoded(t, small())
	for name, around := range map[string][2][]byte{
		"alone": {}, "behind a prefix": {make([]byte, 24)}, "first of two": {nil, first}, "second of three": {labelled, first},
	} {
		of := func(container []byte) uint64 {
			file := slices.Concat(around[0], container, around[1])
			return Fingerprint(bytes.NewReader(file), int64(len(file)))
		}
		for change, other := range others {
			if of(first) == of(other) || of(first) != of(bytes.Clone(first)) {
				t.Errorf("%s, another %s: the fingerprint does not follow the content", name, change)
			}
		}
	}
}

func FuzzFingerprint(f *testing.F) {
	f.Add(bytes.Repeat(encoded(f, small()), 2))
	f.Fuzz(func(t *testing.T, data []byte) {
		before := Fingerprint(bytes.NewReader(reseal(data)), int64(len(data)))
		if len(data) > 0 {
			data[len(data)-1]++
			if Fingerprint(bytes.NewReader(data), int64(len(data))) == before {
				t.Error("a change of the last byte is not seen")
			}
		}
	})
}

func wantNilDereference(t *testing.T, call func()) {
	t.Helper()
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("the nil dereference did not surface")
		}
	}()
	call()
}
