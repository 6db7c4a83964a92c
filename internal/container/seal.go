package container

import (
	"io"
	"runtime/debug"

	"github.com/blocked/blocked/internal/osfile"
)

var errChanged = Corrupt("the file changed while it was opened")

// seal tells one container from another: its header's checksum, which covers the metadata too, and its last.
type seal struct {
	headerSum, checksum uint64
}

// recheck refuses a container that no longer has this seal. It reads src, so no page of a mapping is touched.
func (s seal) recheck(src io.ReaderAt, size int64) error {
	headerSum, err := wordAt(src, atHeaderSum)
	if err != nil {
		return err
	}
	checksum, err := wordAt(src, size-trailerSize)
	if err == nil && s != (seal{headerSum, checksum}) {
		return errChanged
	}
	return err
}

func wordAt(src io.ReaderAt, offset int64) (uint64, error) {
	var word [8]byte
	n, err := src.ReadAt(word[:], offset)
	switch {
	case n == len(word):
		return le.Uint64(word[:]), nil
	case endedEarly(err):
		return 0, errOverwritten
	}
	return 0, err
}

// sealed is a container that others may write to, and the seal that it was opened with.
type sealed struct {
	data []byte
	seal
}

// holds reports whether the data still has its seal. It faults if the file was cut short.
func (s *sealed) holds() bool {
	return le.Uint64(s.data[len(s.data)-trailerSize:]) == s.checksum && le.Uint64(s.data[atHeaderSum:]) == s.headerSum
}

// intact is holds, but false in place of a fault.
func (s *sealed) intact() bool {
	var fault error
	defer osfile.CatchFault(debug.SetPanicOnFault(true), &fault, nil)
	return s.holds()
}

func (s *sealed) copyTo(buf []byte, from int) (err error) {
	defer osfile.CatchFault(debug.SetPanicOnFault(true), &err, nil)
	copy(buf, s.data[from:])
	return nil
}
