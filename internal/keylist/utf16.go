package keylist

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

func hasUTF16Mark(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
}

// asUTF8 converts src, which starts with head, if it is UTF-16.
func asUTF8(head []byte, src io.Reader) io.Reader {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(head) >= 2 && order.Uint16(head) == 0xfeff || !hasUTF16Mark(head) && looksLikeUTF16(head, order) {
			return &utf16Reader{src: bufio.NewReaderSize(src, 64<<10), order: order}
		}
	}
	return src
}

// looksLikeUTF16 knows text without a byte-order mark by its zero bytes: three quarters of it is Latin.
func looksLikeUTF16(head []byte, order binary.ByteOrder) bool {
	latin, units := 0, len(head)/2
	for i := range units {
		switch unit := order.Uint16(head[2*i:]); {
		case unit == 0:
			return false
		case unit < 0x100:
			latin++
		}
	}
	return units >= 2 && 4*latin >= 3*units
}

// utf16Reader refuses bad input, where the usual decoders put in U+FFFD and so change a key.
type utf16Reader struct {
	src     *bufio.Reader
	order   binary.ByteOrder
	pending []byte
	buf     []byte
	err     error
}

var errBadUTF16 = errors.New("the UTF-16 text has half of a character")

func (u *utf16Reader) Read(p []byte) (int, error) {
	if len(u.pending) == 0 {
		u.buf = u.buf[:0]
		// Only the first character may wait for input.
		for u.err == nil && len(u.buf) < len(p) && (len(u.buf) == 0 || u.src.Buffered() >= 2) {
			var r rune
			r, u.err = u.next()
			if u.err == nil {
				u.buf = utf8.AppendRune(u.buf, r)
			}
		}
		u.pending = u.buf
		if len(u.buf) == 0 {
			return 0, u.err
		}
	}
	n := copy(p, u.pending)
	u.pending = u.pending[n:]
	return n, nil
}

func (u *utf16Reader) next() (rune, error) {
	first, err := u.unit()
	if err != nil || !utf16.IsSurrogate(first) {
		return first, err
	}
	second, err := u.unit()
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a stream that was cut short
		return 0, err
	}
	if r := utf16.DecodeRune(first, second); r != utf8.RuneError {
		return r, nil
	}
	return 0, errBadUTF16
}

func (u *utf16Reader) unit() (rune, error) {
	b, err := u.src.Peek(2)
	if len(b) == 1 && err == io.EOF {
		err = errBadUTF16
	}
	if err != nil {
		return 0, err
	}
	unit := rune(u.order.Uint16(b))
	_, err = u.src.Discard(2)
	return unit, err
}
