package keylist

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func readAll(r *Reader) (keys, lines []string, err error) {
	for {
		batch, err := r.Next()
		if err != nil {
			return keys, lines, err
		}
		for i, key := range batch.Keys {
			keys, lines = append(keys, string(key)), append(lines, string(batch.Lines[i]))
		}
	}
}

// FuzzReader holds the reader, with a tiny buffer and limit, to a plain split of the input.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{"", "a", "a\nb\r\n\n\r\nc\r", " a\rb\x00\xff\r\r\n", "12345678\r\n123456789\nx", "12345678\r\r"} {
		f.Add(seed, uint8(7))
	}
	f.Fuzz(func(t *testing.T, input string, size uint8) {
		limit := int(size) + 1
		var wantKeys, wantLines []string
		var wantEmpty uint64
		wantErr, number := io.EOF.Error(), 0
		for line := range strings.Lines(input) {
			number++
			key := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
			if len(key) > limit {
				wantErr = fmt.Sprintf("in:%d: %v", number, ErrLineTooLong)
				break
			}
			if key == "" {
				wantEmpty++
				continue
			}
			wantKeys, wantLines = append(wantKeys, key), append(wantLines, line)
		}
		for _, wrap := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
			r := &Reader{source: wrap(strings.NewReader(input)), name: "in", maxLine: limit, buffer: make([]byte, 2)}
			keys, lines, err := readAll(r)
			if !slices.Equal(keys, wantKeys) || !slices.Equal(lines, wantLines) || r.Empty() != wantEmpty || err.Error() != wantErr {
				t.Fatalf("got %q, %q, %d empty, %v; want %q, %q, %d empty, %v", keys, lines, r.Empty(), err, wantKeys, wantLines, wantEmpty, wantErr)
			}
		}
	})
}

func TestLineLimit(t *testing.T) {
	longest := strings.Repeat("x", MaxLine)
	keys, _, err := readAll(NewReader(strings.NewReader("\n"+longest+"\r\n"+longest+"x\n"), "in"))
	if len(keys) != 1 || keys[0] != longest {
		t.Errorf("got %d keys, want only the one at the limit", len(keys))
	}
	if !errors.Is(err, ErrLineTooLong) || !strings.HasPrefix(err.Error(), "in:3: ") {
		t.Errorf("got %v, want a long line at in:3", err)
	}
}

func TestReadErrorYieldsNoPartialKey(t *testing.T) {
	broken := errors.New("broken")
	keys, _, err := readAll(NewReader(io.MultiReader(strings.NewReader("a\nhal"), iotest.ErrReader(broken)), "in"))
	if !slices.Equal(keys, []string{"a"}) || !errors.Is(err, broken) {
		t.Errorf("got %q, %v", keys, err)
	}
}
