package unpack

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"

	"github.com/blocked/blocked/internal/testkit"
)

func packed(f Format, text string) string {
	var b strings.Builder
	testkit.Must(f.Repack(strings.NewReader(text)).WriteTo(&b))
	return b.String()
}

func withFullHeader(text string) string {
	var b strings.Builder
	w := gzip.NewWriter(&b)
	w.Name, w.Comment, w.Extra = "list.txt", "a comment", []byte("ab\x01\x00c")
	testkit.Must(w.Write([]byte(text)))
	testkit.Must(0, w.Close())
	return b.String()
}

func skippable(variant byte) string {
	return string(0x50+rune(variant)) + "\x2a\x4d\x18\x03\x00\x00\x00abc"
}

func unpacked(src io.Reader) (string, error) {
	r, err := NewReader(src)
	if err != nil {
		return "", err
	}
	defer r.Close()
	text, err := io.ReadAll(io.LimitReader(r, 1<<20))
	return string(text), err
}

func expect(t *testing.T, stream, want, problem string) {
	t.Helper()
	for _, src := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
		got, err := unpacked(src)
		if problem == "" && (err != nil || got != want) || problem != "" && (err == nil || !strings.Contains(err.Error(), problem)) {
			t.Errorf("%q gives %q and %v; want %q and %q", stream, got, err, want, problem)
		}
	}
}

func TestEveryCutInsideAPartIsAnError(t *testing.T) {
	for name, parts := range map[string][][2]string{
		"gzip":      {{packed(Gzip, "a\n"), "a\n"}, {withFullHeader("b\n"), "b\n"}, {packed(Gzip, ""), ""}, {withFullHeader("c"), "c"}},
		"zstd":      {{packed(Zstd, "a\n"), "a\n"}, {skippable(7), ""}, {packed(Zstd, "b\n"), "b\n"}, {skippable(15), ""}},
		"skippable": {{skippable(1), ""}, {packed(Zstd, "a\n"), "a\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			var stream, text string
			for _, part := range parts {
				from := max(len(stream)+1, MagicLen)
				stream, text = stream+part[0], text+part[1]
				for n := from; n < len(stream); n++ {
					expect(t, stream[:n], "", "stream is cut off")
				}
				expect(t, stream, text, "")
			}
		})
	}
}

func TestPadding(t *testing.T) {
	member := packed(Gzip, "a\n")
	for _, n := range []int{1, 9, 10, 10240} {
		zeros := strings.Repeat("\x00", n)
		expect(t, member+zeros, "a\n", "")
		expect(t, member+zeros+member+zeros, "a\na\n", "")
		expect(t, member+zeros+"a key that would be lost\n", "", "cannot be read")
	}
}

func TestEverySkippableFrame(t *testing.T) {
	for variant := range byte(16) {
		expect(t, skippable(variant)+packed(Zstd, "a\n"), "a\n", "")
	}
}

func TestLimits(t *testing.T) {
	const magic, block = "\x28\xb5\x2f\xfd", "\x09\x00\x00a"
	expect(t, magic+"\x00\x88"+block, "a", "")
	expect(t, magic+"\x00\x90"+block, "", "limit of 128 MiB")
	expect(t, magic+"\xa0\x00\x00\x00\x10"+block, "", "limit of 128 MiB") // one segment of 256 MiB
	thrice := packed(Gzip, packed(Zstd, packed(Gzip, "a")))
	expect(t, thrice, "a", "")
	expect(t, packed(Zstd, thrice), "", "4 times over")
}

// waiting stands for a pipe whose writer has paused.
type waiting struct{ asked bool }

func (w *waiting) Read([]byte) (int, error) {
	w.asked = true
	return 0, errors.New("this read would wait")
}

func TestAPipeIsNotHeldUp(t *testing.T) {
	for _, text := range []string{"\n", "\x00", "a\n", "P\x00", "P*\n", "(\n"} {
		for _, format := range []Format{None, Gzip, Zstd} {
			var pipe waiting
			r := testkit.Must(NewReader(io.MultiReader(strings.NewReader(packed(format, text)), &pipe)))
			got := make([]byte, len(text))
			if _, err := io.ReadFull(r, got); err != nil || string(got) != text || pipe.asked {
				t.Errorf("%s %q: got %q and %v; waited: %v", format, text, got, err, pipe.asked)
			}
			r.Close()
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, seed := range []string{"P*M", withFullHeader("a") + "\x00" + packed(Gzip, "b"), skippable(3) + packed(Zstd, "a")} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := unpacked(bytes.NewReader(data))
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%v could be taken for the end", err)
		}
		if Detect(data) == None && len(data) < 1<<20 {
			if err != nil || got != string(data) {
				t.Errorf("plain bytes became %q and %v", got, err)
			}
			expect(t, packed(Gzip, got)+"\x00", got, "")
		}
	})
}
