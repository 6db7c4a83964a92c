package blocked_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/bits"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/testkit"
)

// specBits follows docs/format.md, salts included, and uses no code of the package.
// It returns the key's hash and its bits, numbered from the start of the payload.
func specBits(doc string, file specFile, key []byte) (hash uint64, positions []uint64) {
	word := func(at int) uint64 { return binary.LittleEndian.Uint64(file[at:]) }
	_, saltText, _ := strings.Cut(doc, "salt[0] =")
	salts := regexp.MustCompile(`0x[0-9a-f]{8}\b`).FindAllString(saltText, 16)
	hash = file.hash(key)
	for h, left := hash, word(80); left > 0; left-- {
		block, _ := bits.Mul64(h, word(64))
		for j := range word(72) {
			lane := (h + j) % 8
			b := h * testkit.Must(strconv.ParseUint(salts[j/8*8+lane], 0, 32)) % (1 << 32) >> 26
			positions = append(positions, 512*block+256*(b/32)+32*lane+b%32)
		}
		h = specRemix(h)
	}
	return hash, positions
}

func formatDoc() string {
	return strings.ReplaceAll(string(testkit.Must(os.ReadFile("docs/format.md"))), "\r", "")
}

func TestSpecReadsGoldenFiles(t *testing.T) {
	doc := formatDoc()
	for _, name := range []string{"plain", "two-layers", "three-blocks", "secret"} {
		file := testkit.Must(os.ReadFile("testdata/v1/" + name + ".blk"))
		payload := file[128+(binary.LittleEndian.Uint64(file[56:])+63)/64*64 : len(file)-8]
		want := make([]byte, len(payload))
		for _, key := range testkit.Keys("Key", 200) {
			_, positions := specBits(doc, file, key)
			for _, p := range positions {
				want[p/8] |= 1 << (p % 8)
			}
		}
		if !bytes.Equal(payload, want) {
			t.Errorf("%s: the specification gives other bits", name)
		}
	}
}

func TestFormatVectors(t *testing.T) {
	doc := formatDoc()
	var vectors []string
	for _, v := range [][2]string{{"plain", "Key0"}, {"plain", ""}, {"two-layers", "Key0"}, {"three-blocks", "Key0"}} {
		hash, positions := specBits(doc, testkit.Must(os.ReadFile("testdata/v1/"+v[0]+".blk")), []byte(v[1]))
		vectors = append(vectors, fmt.Sprintf("| `%s.blk` | `%q` | `%016x` | %s |", v[0], v[1], hash, strings.Trim(fmt.Sprint(positions), "[]")))
	}
	f := testkit.Must(blocked.New(1, 0.01, blocked.WithMetadata(map[string]string{"a": "b"})))
	f.AddString("hello")
	wantInFormatDoc(t, append(vectors, hex.Dump(testkit.Must(f.MarshalBinary())))...)
}
