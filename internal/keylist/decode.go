package keylist

import (
	"bytes"
	"errors"
	"io"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/unpack"
)

// unreadable lists formats that would otherwise be taken for keys, and silently give a useless filter.
var unreadable = []struct{ magic, advice string }{
	{"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
	{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "a spreadsheet or document; save it as CSV"},
	{"\xfd7zXZ\x00", "compressed with xz; pipe it through xz -dc"},
	{"\x04\x22\x4d\x18", "compressed with lz4; pipe it through lz4 -dc"},
	{"\x5d\x00\x00", "compressed with lzma; pipe it through xz -dc"},
	{"\x1f\x9d\x90", "compressed with compress; pipe it through gzip -dc"},
	{"Rar!\x1a\x07", "a RAR archive; unpack it"},
	{"7z\xbc\xaf\x27\x1c", "a 7z archive; pipe it through 7z x -so"},
	{"\xff\xfe\x00\x00", "UTF-32; convert it to UTF-8"},
	{"\x00\x00\xfe\xff", "UTF-32; convert it to UTF-8"},
	{"SQLite format 3\x00", "an SQLite database; export the keys with sqlite3"},
	{"PAR1\x15", "a Parquet file; export the keys as CSV"},
	{"%PDF-1.", "a PDF document"},
	{container.Magic[:5], "a filter, not a list"},
}

const sniffLen = 512

// decode returns src without its compression, and as UTF-8 if it is UTF-16.
// If zero bytes end its lines, they are no sign of UTF-16.
func decode(src io.Reader, zeroEnded bool) (text io.Reader, release func(), err error) {
	unpacked, err := unpack.NewReader(src)
	if err != nil {
		return nil, func() {}, err
	}
	head, text := sniff(unpacked, zeroEnded)
	if !zeroEnded {
		text = asUTF8(head, text)
	}
	return text, unpacked.Close, refuseUnreadable(head)
}

func refuseUnreadable(head []byte) error {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	for _, other := range unreadable {
		if starts(other.magic) {
			return errors.New("this is " + other.advice)
		}
	}
	if starts("BZh") && len(head) >= 10 && string(head[4:10]) == "1AY&SY" { // byte 3 is the level
		return errors.New("this is compressed with bzip2; pipe it through bzip2 -dc")
	}
	if len(head) >= 262 && string(head[257:262]) == "ustar" && bytes.IndexByte(head[:257], 0) >= 0 {
		return errors.New("this is a tar archive; pipe it through tar -xO")
	}
	return nil
}

// sniff returns the first bytes of src, and a reader of all of it.
// It stops at the end of a line of text, so that it does not hold up an interactive pipe.
// It takes at least one unit of UTF-16, in which a line ending is followed by a zero.
func sniff(src io.Reader, zeroEnded bool) (head []byte, all io.Reader) {
	buf, n := make([]byte, sniffLen), 0
	enough := func() bool {
		hasZero := bytes.IndexByte(buf[:n], 0) >= 0
		if zeroEnded {
			return hasZero && !mayBecomeMagic(buf[:n])
		}
		return n >= 2 && bytes.ContainsAny(buf[:n], "\r\n") && (!hasZero || hasUTF16Mark(buf))
	}
	for n < len(buf) && !enough() {
		more, err := src.Read(buf[n:])
		n += more
		if err != nil {
			src = failing{err}
			break
		}
	}
	return buf[:n], io.MultiReader(bytes.NewReader(buf[:n]), src)
}

func mayBecomeMagic(head []byte) bool {
	for _, other := range unreadable {
		if len(head) < len(other.magic) && other.magic[:len(head)] == string(head) {
			return true
		}
	}
	return false
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }
