package container

import (
	"io"

	"github.com/zeebo/xxh3"
)

const (
	// endLen takes in a header, even behind the prefix of package bloom's files.
	endLen = 256
	// maxSeries is more containers than any filter is saved as.
	maxSeries = 64
)

// Fingerprint tells one saved filter from another by a few small reads. It hashes both ends of the file,
// and the checksums of each container in a series. Of a file that cannot be read, it hashes what can.
func Fingerprint(src io.ReaderAt, size int64) uint64 {
	var (
		sum xxh3.Hasher
		buf [endLen]byte
	)
	take := func(offset, length int64) []byte {
		n, _ := src.ReadAt(buf[:length], offset)
		_, _ = sum.Write(buf[:n]) // a hash never fails
		return buf[:n]
	}
	take(0, endLen)
	take(max(0, size-endLen), endLen)
	for at, n := int64(0), 0; at < size && n < maxSeries; n++ {
		fixed := take(at, headerSize)
		h, err := decodeFixed(fixed)
		if err != nil {
			break
		}
		at += int64(h.FileSize() + padded(le.Uint64(fixed[atMetadataLen:])))
		take(at-trailerSize, trailerSize)
	}
	return sum.Sum64()
}
