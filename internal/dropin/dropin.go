// Package dropin holds what the packages classic and bloom share, and what anyfilter knows of their files.
package dropin

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/blocked/blocked/internal/errs"
)

const (
	// HeadSize is the length of the three words that start a saved filter in either layout.
	HeadSize = 24
	// Magic is the first word in the blocked layout. As a classic filter's m, it would mean 500 PiB.
	Magic = "BLOCKED1"
	// MaxK is the most bits per key in a saved classic filter. The lowest rate that a float64 holds needs 1,075.
	MaxK = 2048
)

// Prefix goes before a container of that size. The old library checks no magic number, and takes the third
// word for a count of bits. That count is a word too many, so it fails instead of answering wrongly.
func Prefix(containerSize uint64) (head [HeadSize]byte) {
	copy(head[:], Magic)
	binary.BigEndian.PutUint64(head[16:], 8*(containerSize+8))
	return head
}

// ReadHead reads the first three words. At the end of a stream its error is io.EOF itself, as callers of the old library expect.
func ReadHead(r io.Reader) (head [HeadSize]byte, n int64, err error) {
	read, err := io.ReadFull(r, head[:])
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("%w: %d bytes, and the header alone has %d: %w", errs.ErrTruncated, read, HeadSize, err)
	}
	return head, int64(read), err
}

// MeasureRate adds n keys to an empty filter, and returns the share of 100,000 others that pass.
// The keys are those of bits-and-blooms/bloom, so that the classic filter gives its result.
func MeasureRate[F any](n uint, add func([]byte) F, test func([]byte) bool) float64 {
	const probes = 100_000
	if uint64(n) >= 1<<32-probes {
		panic(fmt.Sprintf("blocked: a rate can be estimated for fewer than %d keys; got %d", uint32(1<<32-probes), n))
	}
	key, hits := make([]byte, 0, 4), 0
	for i := range uint32(n) {
		add(binary.BigEndian.AppendUint32(key, i))
	}
	for i := range uint32(probes) {
		if test(binary.BigEndian.AppendUint32(key, uint32(n)+1+i)) {
			hits++
		}
	}
	return float64(hits) / probes
}
