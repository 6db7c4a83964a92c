package journal

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/testkit"
	"github.com/blocked/blocked/scalable"
)

// golden is a filter of Key0 to Key99, and a journal that adds those up to Key399. A release wrote these files: never write them again.
type golden struct {
	name            string
	passed          int // of Absent0 to Absent19999
	filter, journal []byte
}

func readGolden(name string, passed int) golden {
	path := "../../testdata/v1/durable-" + name + ".blk"
	return golden{name, passed, testkit.Must(os.ReadFile(path)), testkit.Must(os.ReadFile(path + ".journal"))}
}

var (
	goldens    = []golden{readGolden("fixed", 119), readGolden("scalable", 11)}
	goldenKeys = testkit.Keys("Key", 400)
)

type inMemory struct {
	File
	data *bytes.Reader
}

func (f inMemory) ReadAt(p []byte, at int64) (int, error)   { return f.data.ReadAt(p, at) }
func (f inMemory) Seek(at int64, whence int) (int64, error) { return f.data.Seek(at, whence) }

type filter interface {
	io.WriterTo
	ContainsBatch(keys [][]byte, found []bool) int
}

func (g golden) replay(journals ...[]byte) (f filter, err error) {
	header := testkit.Must(container.Peek(bytes.NewReader(g.filter)))
	if header.Kind == container.Blocked {
		f = testkit.Must(blocked.Read(bytes.NewReader(g.filter)))
	} else {
		f = testkit.Must(scalable.Read(bytes.NewReader(g.filter)))
	}
	for _, journal := range journals {
		err = errors.Join(err, Found{Current: &Reader{path: g.name, file: inMemory{data: bytes.NewReader(journal)}}}.Replay(&header, f))
	}
	return f, err
}

func hits(f filter, keys [][]byte) int { return f.ContainsBatch(keys, make([]bool, len(keys))) }

func saved(f filter) []byte {
	var out bytes.Buffer
	testkit.Must(f.WriteTo(&out))
	return out.Bytes()
}

func eachGolden(t *testing.T, test func(*testing.T, golden)) {
	for _, g := range goldens {
		t.Run(g.name, func(t *testing.T) { test(t, g) })
	}
}

func TestGoldenJournals(t *testing.T) {
	eachGolden(t, func(t *testing.T, g golden) {
		f := testkit.Must(g.replay(g.journal))
		if hits(f, goldenKeys) != 400 || hits(f, testkit.Keys("Absent", 20_000)) != g.passed || hits(testkit.Must(g.replay()), goldenKeys) > 110 {
			t.Error("it gives other answers")
		}
		if !bytes.Equal(saved(f), saved(testkit.Must(g.replay(g.journal, g.journal)))) {
			t.Error("a second replay changes the filter")
		}
	})
}

// This follows docs/format.md, and uses no code of the package.
func TestGoldenJournalsAreAsSpecified(t *testing.T) {
	eachGolden(t, func(t *testing.T, g golden) {
		j := g.journal
		salt := le.Uint64(j[48:])
		if string(j[:10]) != "\x89BLJ\r\n\x1a\n\x01\x00" || !bytes.Equal(j[10:48], g.filter[10:48]) || le.Uint64(j[56:]) != xxh3.Hash(j[:56]) ||
			le.Uint64(j[72:]) != xxh3.HashSeed(j[64:72], salt) || le.Uint64(j[88:]) != xxh3.HashSeed(j[80:88], salt) ||
			max(le.Uint64(j[64:]), le.Uint64(j[80:])) != uint64(len(j)) {
			t.Error("the header differs")
		}
		for at := 96; at < len(j); {
			end := at + 16 + 8*int(le.Uint32(j[at:]))
			if le.Uint64(j[end:]) != xxh3.HashSeed(j[at:end], salt+uint64(at)) {
				t.Fatalf("the checksum of the record at %d differs", at)
			}
			at = end + 8
		}
		if le.Uint64(j[96+16:]) != xxh3.HashSeed([]byte("Key100"), 42) {
			t.Error("the first hash differs")
		}
	})
}

func TestDamageToWhatWasSyncedIsAnError(t *testing.T) {
	eachGolden(t, func(t *testing.T, g golden) {
		for i := range g.journal {
			flipped := bytes.Clone(g.journal)
			flipped[i] ^= 1 << (i % 8)
			f, err := g.replay(flipped)
			if inMark := i >= atMarks && i < headerSize; inMark && (err != nil || hits(f, goldenKeys) != 400) {
				t.Fatalf("byte %d flipped, and the other mark does not serve: %v", i, err)
			} else if !inMark && !errors.Is(err, blocked.ErrCorrupt) && !errors.Is(err, blocked.ErrUnsupported) {
				t.Fatalf("byte %d flipped: %v", i, err)
			}
			if _, err := g.replay(g.journal[:i]); !errors.Is(err, blocked.ErrTruncated) {
				t.Fatalf("cut to %d bytes: %v", i, err)
			}
		}
		both := bytes.Clone(g.journal)
		clear(both[atMarks:headerSize])
		if _, err := g.replay(both); !errors.Is(err, blocked.ErrCorrupt) {
			t.Errorf("no mark: %v", err)
		}
	})
}

func TestATornTailIsDropped(t *testing.T) {
	eachGolden(t, func(t *testing.T, g golden) {
		// Without its newer mark, the journal is synced up to Key199.
		j := bytes.Clone(g.journal)
		clear(j[atMarks:][:markSize])
		for end := int(le.Uint64(j[atMarks+markSize:])); end < len(j); end++ {
			for _, torn := range [][]byte{j[:end], append(bytes.Clone(j[:end]), make([]byte, 3000)...)} {
				if f, err := g.replay(torn); err != nil || hits(f, goldenKeys[:200]) != 200 || hits(f, goldenKeys) == 400 {
					t.Fatalf("torn at %d: %v", end, err)
				}
			}
		}
	})
}

func TestAJournalOfAnotherFilterIsRefused(t *testing.T) {
	if _, err := goldens[0].replay(goldens[1].journal); !errors.Is(err, blocked.ErrIncompatible) {
		t.Errorf("another kind: %v", err)
	}
	older := goldens[1]
	older.filter = testkit.Must(testkit.Must(scalable.New(100, 0.01, blocked.WithSeed(42))).MarshalBinary())
	if _, err := older.replay(older.journal); !errors.Is(err, blocked.ErrIncompatible) {
		t.Errorf("an older copy, which lacks keys: %v", err)
	}
}

// resealed gives each record that fits the checksum that it should have, so that damage gets past it.
func resealed(j []byte) []byte {
	j = bytes.Clone(j)
	for at := headerSize; at+recordHead <= len(j) && headOf(j[at:]).words <= maxWords; {
		end := at + headOf(j[at:]).size() - sumSize
		if end+sumSize > len(j) {
			break
		}
		le.PutUint64(j[end:], salt(le.Uint64(j[atSalt:])).sum(j[at:end], int64(at)))
		at = end + sumSize
	}
	return j
}

// survive replays any bytes, in memory that their length bounds.
func (g golden) survive(t *testing.T, j []byte) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f, err := g.replay(j)
	runtime.ReadMemStats(&after)
	if took := after.TotalAlloc - before.TotalAlloc; took > 8<<20+64*uint64(len(j)) {
		t.Fatalf("%d bytes of journal took %d of memory", len(j), took)
	}
	if err != nil {
		return
	}
	if _, err := (golden{filter: saved(f)}).replay(); err != nil || hits(f, goldenKeys[:100]) != 100 {
		t.Fatal("a key of the saved filter is absent")
	}
}

func FuzzJournal(f *testing.F) {
	for i, g := range goldens {
		f.Add(uint8(i), g.journal)
	}
	f.Fuzz(func(t *testing.T, which uint8, j []byte) {
		g := goldens[int(which)%len(goldens)]
		g.survive(t, j)
		g.survive(t, resealed(j))
	})
}

func TestResealedDamage(t *testing.T) {
	eachGolden(t, func(t *testing.T, g golden) {
		random := rand.New(rand.NewPCG(1, 1))
		for at := headerSize; at < len(g.journal); at += headOf(g.journal[at:]).size() {
			for range testkit.Scaled(500) {
				j := bytes.Clone(g.journal)
				j[at+random.IntN(recordHead+8*planWords)] = []byte{0, 1, 2, 0xff, byte(random.Uint32())}[random.IntN(5)]
				g.survive(t, resealed(j))
			}
		}
	})
}
