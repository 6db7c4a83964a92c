package container

import (
	"bytes"
	"fmt"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/osfile"
)

// ioChunk is small enough that a piece is still in cache between its checksum and its copy.
const ioChunk = 256 << 10

// Write writes a container whose payload is the given bytes. It sets h.PayloadLen.
func Write(w io.Writer, h Header, payload []byte) (int64, error) {
	h.PayloadLen = uint64(len(payload))
	return WriteFunc(w, h, func(w io.Writer) error {
		_, err := w.Write(payload)
		return err
	})
}

// WriteFunc writes a container in one pass. writePayload must write h.PayloadLen bytes.
func WriteFunc(w io.Writer, h Header, writePayload func(io.Writer) error) (int64, error) {
	out := &summingWriter{w: w}
	if _, err := out.Write(h.encode()); err != nil {
		return out.written, err
	}
	start := out.written
	if err := writePayload(out); err != nil {
		return out.written, err
	}
	if n := uint64(out.written - start); n != h.PayloadLen {
		return out.written, fmt.Errorf("internal error: a payload of %d bytes, announced as %d", n, h.PayloadLen)
	}
	_, err := out.Write(le.AppendUint64(nil, out.sum.Sum64()))
	return out.written, err
}

type summingWriter struct {
	w       io.Writer
	sum     xxh3.Hasher
	written int64
}

func (s *summingWriter) Write(p []byte) (done int, err error) {
	for done < len(p) && err == nil {
		chunk := p[done:][:min(ioChunk, len(p)-done)]
		_, _ = s.sum.Write(chunk) // a hash never fails
		var n int
		n, err = s.w.Write(chunk)
		if n < len(chunk) && err == nil {
			err = io.ErrShortWrite
		}
		done += n
	}
	s.written += int64(done)
	return done, err
}

// WriteFile saves a filter atomically and durably.
func WriteFile(path string, filter io.WriterTo) error {
	return osfile.WriteAtomic(path, func(w io.Writer) error {
		_, err := filter.WriteTo(w)
		return err
	})
}

// Marshal returns what filter writes, which is about size bytes.
func Marshal(filter io.WriterTo, size uint64) ([]byte, error) {
	if err := mem.Check(size); err != nil {
		return nil, err
	}
	buf := bytes.NewBuffer(make([]byte, 0, size))
	if _, err := filter.WriteTo(buf); err != nil {
		return nil, err
	}
	return buf.Bytes(), nil
}
