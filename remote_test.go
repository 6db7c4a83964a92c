package blocked

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/blocked/blocked/internal/testkit"
)

type readAtFunc func(p []byte, offset int64) (int, error)

func (f readAtFunc) ReadAt(p []byte, offset int64) (int, error) { return f(p, offset) }

func remoteOf(data []byte, opts ...Option) (*Remote, error) {
	return OpenRemote(bytes.NewReader(data), int64(len(data)), opts...)
}

func TestRemoteAnswersAsOpen(t *testing.T) {
	keys, integers := testkit.Keys("Key", 400), testkit.Hashes(1, 400)
	check := func(t *testing.T, data []byte, opts []Option) {
		secret := filled(0, 0.5, nil, opts...).hasher.SecretOption()
		m := testkit.Must(Open(saveTemp(t, data), secret))
		defer m.Close()
		size, outer := int64(len(data)), bytes.NewReader(slices.Concat([]byte("abc"), data, []byte("z")))
		r := testkit.Must(OpenRemote(io.NewSectionReader(outer, 3, size), size, secret))
		if r.Plan() != m.Plan() || !maps.Equal(r.Metadata(), m.Metadata()) {
			t.Error("the plan or the metadata differs")
		}
		together(2, func(int) {
			want, got := make([]bool, len(keys)), make([]bool, len(keys))
			count := m.ContainsBatch(keys, want)
			same := func(n int, err error) {
				if n != count || err != nil || !slices.Equal(got, want) {
					t.Errorf("a batch differs: %d found, want %d; %v", n, count, err)
				}
				clear(got)
			}
			same(r.ContainsBatch(keys, got))
			same(r.ContainsStringBatch(testkit.Strings(keys), got))
			count = m.ContainsUint64Batch(integers, want)
			same(r.ContainsUint64Batch(integers, got))
			for i, key := range keys {
				if testkit.Must(r.Contains(key)) != m.Contains(key) || testkit.Must(r.ContainsString(string(key))) != m.Contains(key) ||
					testkit.Must(r.ContainsUint64(integers[i])) != want[i] {
					t.Errorf("key %d differs", i)
				}
			}
		})
	}
	eachKernel(t, func(t *testing.T) {
		for _, golden := range goldenFiles {
			t.Run(golden.name, func(t *testing.T) { check(t, testkit.Must(os.ReadFile("testdata/"+golden.name)), golden.opts) })
		}
		for n := 1; n <= 4; n++ {
			t.Run(fmt.Sprint(n, " blocks"), func(t *testing.T) {
				f := filled(300, 0.05, keys[:200], WithBlocksPerKey(n))
				f.AddUint64Batch(integers[:200])
				check(t, testkit.Must(f.MarshalBinary()), nil)
			})
		}
	})
}

func TestRemoteReadCounts(t *testing.T) {
	for n, metadataLen := range []int{0, 3000, 5000, 60000} {
		f := filled(1000, 0.01, [][]byte{{1}}, WithBlocksPerKey(n+1), WithMetadata(map[string]string{"a": strings.Repeat("x", metadataLen)}))
		src := bytes.NewReader(testkit.Must(f.MarshalBinary()))
		var reads atomic.Int32
		wantReads := func(what string, want int) {
			if got := int(reads.Swap(0)); got != want {
				t.Errorf("%d blocks per key: %s took %d reads, want %d", n+1, what, got, want)
			}
		}
		r := testkit.Must(OpenRemote(readAtFunc(func(p []byte, offset int64) (int, error) {
			reads.Add(1)
			return testkit.Must(src.ReadAt(p, offset)), io.EOF // fine after a full read
		}), src.Size()))
		wantReads("the header", 1+oneIf(metadataLen > 4096))
		testkit.Must(r.Contains([]byte{1}))
		wantReads("a present key", n+1)
		testkit.Must(r.Contains([]byte{2}))
		wantReads("an absent key", 1)
		testkit.Must(r.ContainsHashBatch(testkit.Hashes(1, 100), make([]bool, 100)))
		wantReads("near keys", 1)
		testkit.Must(r.ContainsBatch(nil, nil))
		wantReads("no keys", 0)
	}
}

func TestRemoteFailedReads(t *testing.T) {
	f, hashes := filled(2e6, 0.01, nil), testkit.Hashes(1, remoteStageLen+100)
	f.AddHashBatch(hashes[:1000])
	src, refused := bytes.NewReader(testkit.Must(f.MarshalBinary())), errors.New("refused")
	for _, c := range []struct{ give, want error }{
		{refused, refused}, {nil, ErrTruncated}, {io.EOF, ErrTruncated}, {fmt.Errorf("dropped: %w", io.EOF), ErrTruncated},
	} {
		t.Run(fmt.Sprint(c.give), func(t *testing.T) {
			short := readAtFunc(func(p []byte, _ int64) (int, error) { return len(p) - 1, c.give })
			_, err := OpenRemote(short, src.Size())
			wantError(t, err, c.want, "offset 0")

			r := testkit.Must(OpenRemote(src, src.Size()))
			var once sync.Once
			var from, to int64
			r.src = readAtFunc(func(p []byte, offset int64) (n int, err error) {
				if len(p) > remoteMaxRead {
					t.Errorf("a read of %d bytes", len(p))
				}
				n, err = src.ReadAt(p, offset)
				once.Do(func() {
					from, to = offset, offset+int64(len(p))
					n, err = short(p, offset)
				})
				return n, err
			})
			found := make([]bool, len(hashes))
			count, err := r.ContainsHashBatch(hashes, found)
			for i, hash := range hashes {
				failed := i < remoteStageLen && r.blockAt(hash) >= from && r.blockAt(hash) < to
				if found[i] != (failed || f.ContainsHash(hash)) {
					t.Fatalf("key %d is %v; its read failed: %v", i, found[i], failed)
				}
				count -= oneIf(found[i])
			}
			if count != 0 || !errors.Is(err, c.want) || errors.Is(err, io.EOF) {
				t.Errorf("the count is off by %d; error %v", count, err)
			}
		})
	}
}

func TestRemoteReadsInFlight(t *testing.T) {
	r, hashes := testkit.Must(remoteOf(testkit.Must(filled(4e6, 0.01, nil).MarshalBinary()))), make([]uint64, 64)
	for i := range hashes {
		hashes[i] = uint64(i) << 58 // too far apart to merge
	}
	var inFlight, reads atomic.Int32
	src, full := r.src, make(chan struct{})
	r.src = readAtFunc(func(p []byte, offset int64) (int, error) {
		defer inFlight.Add(-1)
		if n := inFlight.Add(1); n > remoteInFlight || len(p) != blockBytes {
			t.Errorf("%d reads in flight, one of %d bytes", n, len(p))
		}
		if reads.Add(1) == remoteInFlight {
			time.AfterFunc(10*time.Millisecond, func() { close(full) }) // any surplus read can start meanwhile
		}
		<-full
		return src.ReadAt(p, offset)
	})
	if count := testkit.Must(r.ContainsHashBatch(hashes, make([]bool, 64))); count != 0 || reads.Load() != 64 {
		t.Errorf("%d found by %d reads", count, reads.Load())
	}
	r.src = readAtFunc(func([]byte, int64) (int, error) { panic("the reader broke") })
	testkit.Panics(t, "the reader broke", func() { testkit.Must(r.ContainsHashBatch(hashes, make([]bool, 64))) })
}

func TestRemoteRefusals(t *testing.T) {
	golden := func(name string) []byte { return testkit.Must(os.ReadFile("testdata/v1/" + name + ".blk")) }
	plain := golden("plain")
	refuses := func(want error, data []byte, opts ...Option) {
		t.Helper()
		_, err := remoteOf(data, opts...)
		wantError(t, err, want, "")
	}
	refuses(ErrKind, golden("fuse"))
	refuses(ErrSecret, golden("secret"))
	refuses(ErrTruncated, plain[:len(plain)-1])
	refuses(ErrCorrupt, append(slices.Clone(plain), 0))
	refuses(ErrInvalid, plain, WithPreload())
	refuses(ErrInvalid, plain, WithPrivateCopy())
	refuses(ErrIncompatible, plain, WithSeed(5))
	_, err := OpenRemote(bytes.NewReader(plain), -1)
	wantError(t, err, ErrInvalid, "negative")
	_, err = OpenRemote(nil, 1)
	wantError(t, err, ErrInvalid, "nil")
	testkit.Panics(t, "never made", func() { testkit.Must(new(Remote).ContainsHash(1)) })
}

func FuzzOpenRemote(f *testing.F) {
	for _, golden := range goldenFiles {
		f.Add(testkit.Must(os.ReadFile("testdata/"+golden.name)), []byte("Key1"))
	}
	f.Fuzz(func(t *testing.T, data, key []byte) {
		for _, file := range [][]byte{data, resealed(data)} {
			r, err := remoteOf(file)
			m, viewErr := View(file)
			if (err == nil) != (viewErr == nil) {
				t.Fatalf("OpenRemote: %v; View: %v", err, viewErr)
			}
			if err == nil && (testkit.Must(r.Contains(key)) != m.Contains(key) ||
				testkit.Must(r.ContainsBatch([][]byte{key}, make([]bool, 1))) != oneIf(m.Contains(key))) {
				t.Error("the answers differ")
			}
		}
	})
}
