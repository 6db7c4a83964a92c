package mem

import (
	"fmt"
	"io"
	"slices"

	"github.com/blocked/blocked/internal/errs"
)

const (
	// trustedSize is how much a header may have allocated on its word alone.
	trustedSize = 64 << 10
	maxStage    = 4 << 20
)

// Heap is the nil Owner.
var Heap *Owner

// ReadClaimed reads size bytes into memory from o.Alloc, where size is only a
// header's claim. It allocates the whole once half has really arrived. Until
// then the bytes wait in Scratch memory, which goes back to the system as it is
// copied, so a true claim costs little more than size and a false one little more
// than twice the bytes sent. A short stream gives io.ErrUnexpectedEOF.
func (o *Owner) ReadClaimed(r io.Reader, size uint64) ([]byte, error) {
	type stage struct {
		buf     []byte
		release func()
	}
	var stages []stage
	defer func() {
		for _, s := range stages {
			s.release()
		}
	}()

	for arrived := uint64(0); size > trustedSize && arrived < size/2; {
		n := min(max(arrived, trustedSize), maxStage, size-arrived)
		buf, release, err := Scratch(int(n))
		if err != nil {
			return nil, fmt.Errorf("%w: out of memory after %s of %s: %w", errs.ErrTooLarge, Size(arrived), Size(size), err)
		}
		stages = append(stages, stage{buf, release})
		if err := readFull(r, buf); err != nil {
			return nil, err
		}
		// A stream that cannot fit is refused early, but a short one is first reported as short.
		if arrived == 0 {
			if err := Check(size); err != nil {
				return nil, err
			}
		}
		arrived += n
	}

	data, err := o.Alloc(size)
	if err != nil {
		return nil, err
	}
	rest := data
	for ; len(stages) > 0; stages = stages[1:] {
		rest = rest[Copy(rest, stages[0].buf):]
		stages[0].release()
	}
	return data, readFull(r, rest)
}

// ReadKnown is ReadClaimed for a source that is known to hold size bytes.
func (o *Owner) ReadKnown(r io.Reader, size uint64) ([]byte, error) {
	data, err := o.Alloc(size)
	if err != nil {
		return nil, err
	}
	return data, readFull(r, data)
}

// readFull reads piece by piece, since a reader of memory would copy all at once.
func readFull(r io.Reader, buf []byte) error {
	for piece := range slices.Chunk(buf, Piece) {
		if _, err := io.ReadFull(r, piece); err == io.EOF { //nolint:errorlint // ReadFull returns it bare
			return io.ErrUnexpectedEOF
		} else if err != nil {
			return err
		}
	}
	return nil
}
