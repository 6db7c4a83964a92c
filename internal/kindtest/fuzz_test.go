package kindtest

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/testkit"
)

var le = binary.LittleEndian

// resealed returns data with the checksums of each container in it made right, which a fuzzer could never do.
func resealed(data []byte) []byte {
	data = bytes.Clone(data)
	for end := len(data); ; {
		at := bytes.LastIndex(data[:end], []byte(container.Magic))
		end = at
		if at < 0 {
			return data
		}
		c := data[at:]
		if len(c) < 136 {
			continue
		}
		le.PutUint64(c[120:], xxh3.Hash(c[:120]))
		if size := 128 + (le.Uint64(c[56:])+63)&^63 + le.Uint64(c[48:]); size >= 128 && size <= uint64(len(c)-8) {
			le.PutUint64(c[size:], xxh3.Hash(c[:size]))
		}
	}
}

// survive gives data to a kind's readers, and uses whatever they accept.
func (k kind) survive(t *testing.T, data []byte) {
	if k.view != nil {
		if m, err := k.view(data); err == nil {
			hits(m, goldenKeys)
			m.Stats()
		}
	}
	f := k.zero()
	err := f.UnmarshalBinary(data)
	if _, streamErr := k.read(io.MultiReader(bytes.NewReader(data))); err != nil {
		return
	} else if streamErr != nil {
		t.Fatalf("only the stream reader refuses it: %v", streamErr)
	}
	hits(f, goldenKeys)
	f.Stats()
	if remover, ok := f.(interface{ RemoveBatch([][]byte, []bool) int }); ok {
		remover.RemoveBatch(goldenKeys[:100], make([]bool, 100))
	}
	fresh := testkit.Keys("fresh", 50)
	if addBatch(f, fresh) == nil && !k.static() && hits(f, fresh) != len(fresh) {
		t.Fatal("an added key is absent")
	}
	if err := f.UnmarshalBinary(testkit.Must(f.MarshalBinary())); err != nil {
		t.Fatalf("what it saves does not load: %v", err)
	}
}

// FuzzKinds damages a small file of any kind: each edit is an offset of two bytes, and a new byte.
func FuzzKinds(f *testing.F) {
	var files [][]byte
	for i, k := range kinds {
		files = append(files, k.golden())
		f.Add(uint8(i), []byte{64, 0, 1})
	}
	f.Fuzz(func(t *testing.T, which uint8, edits []byte) {
		i := int(which) % len(kinds)
		data := bytes.Clone(files[i])
		for rest := edits; len(rest) >= 3; rest = rest[3:] {
			data[int(le.Uint16(rest))%len(data)] = rest[2]
		}
		kinds[i].survive(t, resealed(data))
		kinds[i].survive(t, edits)
	})
}

func TestResealedDamage(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		random, golden := rand.New(rand.NewPCG(1, 2)), k.golden()
		for i := range testkit.Scaled(2000) {
			data := bytes.Clone(golden)
			for range 1 + random.IntN(3) {
				data[random.IntN([]int{330, len(data)}[i%2])] = []byte{0, 1, 0xff, byte(random.Uint32())}[random.IntN(4)]
			}
			k.survive(t, resealed(data))
		}
	})
}
