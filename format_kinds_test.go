package blocked_test

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"os"
	"strings"
	"testing"

	"github.com/dchest/siphash"
	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/fuse"
	"github.com/blocked/blocked/internal/testkit"
	"github.com/blocked/blocked/ribbon"
)

// specFile is a saved filter. Its methods follow docs/format.md, and use no code of the packages.
type specFile []byte

// specSecret is the secret of secret.blk.
var specSecret = specFile{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

func specGolden(name string) specFile {
	return testkit.Must(os.ReadFile("testdata/v1/" + name + ".blk"))
}

// number returns the little-endian integer of so many bytes.
func (f specFile) number(at, size uint64) uint64 {
	var word [8]byte
	copy(word[:], f[at:at+size])
	return binary.LittleEndian.Uint64(word[:])
}

func (f specFile) parameter(i uint64) uint64 { return f.number(64+8*i, 8) }
func (f specFile) payloadAt() uint64         { return 128 + (f.number(56, 8)+63)/64*64 }

func (f specFile) hash(key []byte) uint64 {
	key = append([]byte(nil), key...)
	for i, c := range key {
		if f[14]&1 != 0 && c >= 65 && c <= 90 {
			key[i] += 32
		}
	}
	seed := f.number(16, 8)
	if f.number(12, 2) == 2 {
		return siphash.Hash(specSecret.number(0, 8)^seed, specSecret.number(8, 8), key)
	}
	return xxh3.HashSeed(key, seed)
}

// specScale is (x × n) div 2^64.
func specScale(x, n uint64) uint64 {
	high, _ := bits.Mul64(x, n)
	return high
}

func specRemix(x uint64) uint64 {
	x ^= x >> 32
	x *= 0x9e3779b97f4a7c15
	return x ^ x>>32
}

func specFold(x, m uint64) uint64 { return specScale(x, m) ^ x*m }

func specList(format string, values ...uint64) string {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = fmt.Sprintf(format, value)
	}
	return strings.Join(cells, " ")
}

// specSteps is the work of one probe: the name and the value of each row of a worked vector.
type specSteps [][2]string

func (s *specSteps) note(name, format string, values ...uint64) {
	if s != nil {
		*s = append(*s, [2]string{name, specList(format, values...)})
	}
}

const (
	specDecimal = "%d"
	specWord    = "`%016x`"
)

// specProbe answers for a key, and notes its steps unless they are nil.
type specProbe func(f specFile, key []byte, steps *specSteps) bool

func (f specFile) fuseHas(key []byte, steps *specSteps) bool {
	h, shards, w := f.hash(key), f.parameter(0), f.parameter(1)
	entry, first := f.payloadAt(), f.payloadAt()+(16*shards+63)/64*64
	for range specScale(h, shards) {
		first += f.number(entry, 4) * f.number(entry+4, 4) * w / 8
		entry += 16
	}
	segments, length, salt := f.number(entry, 4), f.number(entry+4, 4), f.number(entry+8, 8)
	fingerprint := 1 + h%(1<<32)*(1<<w-1)>>32
	x := specRemix(h + salt)
	a := specScale(x, (segments-2)*length)
	b := (a + length) ^ (x>>16)%length
	c := (a + 2*length) ^ x%length
	at := []uint64{first + a*w/8, first + b*w/8, first + c*w/8}
	slots := []uint64{f.number(at[0], w/8), f.number(at[1], w/8), f.number(at[2], w/8)}

	steps.note("`h`", specWord, h)
	steps.note("`segments` and `L`", specDecimal, segments, length)
	steps.note("`salt`", specWord, salt)
	steps.note("`fingerprint`", "`%02x`", fingerprint)
	steps.note("`x`", specWord, x)
	steps.note("`a`, `b` and `c`", specDecimal, a, b, c)
	steps.note("Their offsets in the file", specDecimal, at...)
	steps.note("The slots there", "`%02x`", slots...)
	steps.note("Their xor", "`%02x`", slots[0]^slots[1]^slots[2])
	return slots[0]^slots[1]^slots[2] == fingerprint
}

// specLayer is one layer of a ribbon filter, which starts at an offset in the file.
type specLayer struct{ at, w, narrow uint64 }

func (l specLayer) block(b uint64) uint64 { return l.at + 8*(b*l.w-min(b, l.narrow)) + (b+1)/2 }

func (l specLayer) columns(b uint64) uint64 {
	if b < l.narrow {
		return l.w - 1
	}
	return l.w
}

func (f specFile) ribbonHas(key []byte, steps *specSteps) bool {
	x, directory := f.hash(key), f.payloadAt()+f.number(48, 8)-64
	l := specLayer{f.payloadAt(), f.parameter(0), f.parameter(1)}
	steps.note("`h`", specWord, x)
	for i := uint64(0); i < 16 && f.number(directory+4*i, 4) > 0; i++ {
		buckets := f.number(directory+4*i, 4)
		x = ((x ^ x>>32) + 1) * 0x9e3779b97f4a7c15
		start := specScale(x, 128*buckets-64)
		thresholdAt := l.block(2*(start/128)+1) - 1
		threshold := f.number(thresholdAt, 1)
		if steps != nil {
			layer := fmt.Sprintf("Layer %d: ", i)
			steps.note(layer+"`x`", specWord, x)
			steps.note(layer+"`start`, and `start` mod 128", specDecimal, start, start%128)
			steps.note(layer+"the threshold's offset, and its value", specDecimal, thresholdAt, threshold)
		}
		if start%128 >= threshold {
			return f.ribbonPasses(l, x, start, steps)
		}
		l = specLayer{l.block(2 * buckets), l.w, 0}
	}
	return false
}

func (f specFile) ribbonPasses(l specLayer, x, start uint64, steps *specSteps) bool {
	picks, fingerprint := specFold(x, 0x6a09e667f3bcc909)|1, specFold(x, 0xbb67ae8584caa73b)
	columns, sums := l.columns(start/64), uint64(0)
	for left := picks; left != 0; left &= left - 1 {
		slot := start + uint64(bits.TrailingZeros64(left))
		at := l.block(slot/64) + slot%64/8
		for j := range columns {
			sums ^= uint64(f[at+8*j]>>(slot%8)&1) << j
		}
	}
	steps.note("Block `start` div 64, and its columns", specDecimal, start/64, columns)
	steps.note("The offsets of that block and the next", specDecimal, l.block(start/64), l.block(start/64+1))
	steps.note("`picks`", specWord, picks)
	steps.note("`fingerprint`", specWord, fingerprint)
	steps.note("The sums, with column `j` as bit `j`", "`%03x`", sums)
	return sums == fingerprint%(1<<columns)
}

// specTable returns the probes of some keys side by side. A row that a key does not reach has an empty cell.
func specTable(f specFile, probe specProbe, keys ...string) string {
	var (
		names []string
		cells = map[[2]string]string{}
	)
	for _, key := range keys {
		var steps specSteps
		answer := map[bool]string{true: "present", false: "absent"}[probe(f, []byte(key), &steps)]
		steps = append(steps, [2]string{"Answer", answer})
		longest := len(steps) > len(names)
		if longest {
			names = nil
		}
		for _, step := range steps {
			cells[[2]string{key, step[0]}] = step[1]
			if longest {
				names = append(names, step[0])
			}
		}
	}
	table := "| Key | `" + strings.Join(keys, "` | `") + "` |\n|---|" + strings.Repeat("---|", len(keys)) + "\n"
	for _, name := range names {
		table += "| " + name + " |"
		for _, key := range keys {
			table += strings.TrimRight(" "+cells[[2]string{key, name}], " ") + " |"
		}
		table += "\n"
	}
	return table
}

func wantInFormatDoc(t *testing.T, vectors ...string) {
	t.Helper()
	doc := formatDoc()
	for _, vector := range vectors {
		if !strings.Contains(doc, vector) {
			t.Errorf("docs/format.md lacks:\n%s", vector)
		}
	}
}

func TestEmptyMetadataVectors(t *testing.T) {
	f := specGolden("plain")
	if f.number(56, 8) != 0 || f.number(112, 8) != xxh3.Hash(nil) {
		t.Error("plain.blk has metadata, or another checksum for none")
	}
	wantInFormatDoc(t, fmt.Sprintf("the checksum of no bytes, `%#016x`", xxh3.Hash(nil)))
}

func TestRemixVectors(t *testing.T) {
	wantInFormatDoc(t, fmt.Sprintf("`remix(1)` is `%#016x`", specRemix(1)))
}

func TestSecretVectors(t *testing.T) {
	f, k0, k1 := specGolden("secret"), specSecret.number(0, 8), specSecret.number(8, 8)
	check := siphash.Hash(k0, ^k1, []byte("blocked secret check"))
	if check != f.number(24, 8) {
		t.Errorf("the specification gives the check value %x, and the file has %x", check, f.number(24, 8))
	}
	hash, positions := specBits(formatDoc(), f, []byte("Key0"))
	wantInFormatDoc(t,
		fmt.Sprintf("| The secret | `% x` |\n", []byte(specSecret))+
			fmt.Sprintf("| `k0` and `k1` | %s |\n", specList(specWord, k0, k1))+
			fmt.Sprintf("| The complement of `k1` | `%016x` |\n", ^k1)+
			fmt.Sprintf("| The check value | `%016x` |\n", check)+
			fmt.Sprintf("| The seed | %d |\n", f.number(16, 8))+
			fmt.Sprintf("| `k0` xor seed | `%016x` |\n", k0^f.number(16, 8))+
			fmt.Sprintf("| `h` of the key `Key0` | `%016x` |\n", hash),
		fmt.Sprintf("| `secret.blk` | `\"Key0\"` | `%016x` | %s |", hash, specList(specDecimal, positions...)))
}

func TestFuseVectors(t *testing.T) {
	f := specGolden("fuse")
	wantInFormatDoc(t, specTable(f, specFile.fuseHas, "Key0", "Absent0"),
		fmt.Sprintf("seed %d, `shards` = %d and `w` = %d. Its payload starts at byte %d", f.number(16, 8), f.parameter(0), f.parameter(1), f.payloadAt()))
}

func TestRibbonVectors(t *testing.T) {
	for name, keys := range map[string][]string{"ribbon": {"Key0", "Absent0"}, "ribbon-layers": {"Key6", "Key0", "Key328"}} {
		t.Run(name, func(t *testing.T) {
			f := specGolden(name)
			directory := f.payloadAt() + f.number(48, 8) - 64
			wantInFormatDoc(t, specTable(f, specFile.ribbonHas, keys...),
				fmt.Sprintf("| `%s.blk` | `Key0` to `Key%d` | %d | %d | %d | %d | %d | %s |", name, f.number(32, 8)-1, f.number(16, 8), f.parameter(0), f.parameter(1),
					f.payloadAt(), directory, specList(specDecimal, f.number(directory, 4), f.number(directory+4, 4), f.number(directory+8, 4))))
		})
	}
}

// specAgrees holds the page's answers to a package's, and returns how many of Absent0 to Absent19999 are present.
func specAgrees(t *testing.T, f specFile, probe specProbe, contains func([]byte) bool, added [][]byte) (passed int) {
	t.Helper()
	for _, key := range added {
		if !probe(f, key, nil) || !contains(key) {
			t.Fatalf("%s is absent: the package says %t", key, contains(key))
		}
	}
	for _, key := range testkit.Keys("Absent", 20_000) {
		present := probe(f, key, nil)
		if present != contains(key) {
			t.Fatalf("%s: the specification says %t, and the package does not", key, present)
		}
		if present {
			passed++
		}
	}
	return passed
}

func TestSpecReadsGoldenFuse(t *testing.T) {
	f := specGolden("fuse")
	if passed := specAgrees(t, f, specFile.fuseHas, testkit.Must(fuse.View(f)).Contains, testkit.Keys("Key", 400)); passed != 88 {
		t.Errorf("%d absent keys pass", passed)
	}
}

func TestSpecReadsGoldenRibbon(t *testing.T) {
	for name, want := range map[string]struct{ keys, passed int }{"ribbon": {400, 183}, "ribbon-layers": {2500, 10}} {
		t.Run(name, func(t *testing.T) {
			f := specGolden(name)
			if passed := specAgrees(t, f, specFile.ribbonHas, testkit.Must(ribbon.View(f)).Contains, testkit.Keys("Key", want.keys)); passed != want.passed {
				t.Errorf("%d absent keys pass, want %d", passed, want.passed)
			}
		})
	}
}

// The golden file has one shard of 8-bit slots, so it cannot show how wider slots and further shards lie.
func TestSpecReadsFuseBeyondTheGoldenFile(t *testing.T) {
	for _, c := range []struct {
		keys      int
		rate      float64
		shards, w uint64
	}{{1<<20 + 1, 1e-3, 2, 16}, {1000, 1e-6, 1, 32}} {
		t.Run(fmt.Sprintf("%d-bit slots", c.w), func(t *testing.T) {
			b, named := testkit.Must(fuse.NewBuilder(c.rate)), testkit.Keys("Key", 1000)
			b.AddBatch(named)
			b.AddHashBatch(testkit.Hashes(1, c.keys-len(named)))
			built := testkit.Must(b.Finish())
			f := specFile(testkit.Must(built.MarshalBinary()))
			if f.parameter(0) != c.shards || f.parameter(1) != c.w {
				t.Fatalf("it has %d shards of %d-bit slots", f.parameter(0), f.parameter(1))
			}
			specAgrees(t, f, specFile.fuseHas, built.Contains, named)
		})
	}
}
