package unpack

import (
	"cmp"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/blocked/blocked/internal/container"
)

// Repack returns what writes content in the format, so that a file that is rewritten stays what its name says.
func (f Format) Repack(content io.WriterTo) io.WriterTo {
	if f == None {
		return content
	}
	return repacked{content, f}
}

type repacked struct {
	content io.WriterTo
	format  Format
}

func (r repacked) WriteTo(w io.Writer) (_ int64, err error) {
	counter := &container.CountingWriter{W: w}
	var packer io.WriteCloser
	if r.format == Gzip {
		packer = gzip.NewWriter(counter)
	} else {
		packer, err = zstd.NewWriter(counter, zstd.WithEncoderConcurrency(1))
	}
	if err != nil {
		return 0, err
	}
	_, err = r.content.WriteTo(packer)
	err = cmp.Or(err, packer.Close())
	return counter.N, err
}
