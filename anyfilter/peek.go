package anyfilter

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/dropin"
	"github.com/blocked/blocked/internal/keytext"
)

// Info is what the header of a saved filter says.
type Info struct {
	// Kind names the package that makes such filters: "blocked", "scalable", "window", "counting",
	// "fuse", "cuckoo", "quotient" or "ribbon". A file of package bloom holds a blocked filter.
	Kind string
	// Version is that of the file format.
	Version int
	// KeyFormat says what [Filter.Match] takes: "lines", "domains" or "hashes". A filter that a program made has "lines".
	KeyFormat string
	// DigestBytes is the length of the digests, if the key format is "hashes".
	DigestBytes int
	// IgnoreCase, Secret and Seed say how keys are hashed.
	IgnoreCase bool
	Secret     bool
	Seed       uint64
	// Capacity and TargetRate are what the filter was made for. For one that grows, Capacity is that of its first part.
	Capacity   uint64
	TargetRate float64
	// Period is how long a window filter remembers a key, and 0 for the other kinds.
	Period time.Duration
	// Metadata is the string pairs that are saved with the filter. Keys that start with "blocked." belong to the format.
	Metadata map[string]string
}

// Peek reads a saved filter's header and metadata from r, and nothing after them. It needs no secret.
func Peek(r io.Reader) (Info, error) {
	s, err := readStart(r)
	if err != nil {
		return Info{}, err
	}
	return s.info(), nil
}

// start is all that comes before a file's payload.
type start struct {
	header container.Header
	format keytext.Format
	offset int64  // of the container
	head   []byte // the container's header and metadata
}

func readStart(r io.Reader) (s start, err error) {
	first := make([]byte, dropin.HeadSize)
	n, err := io.ReadFull(r, first)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return s, err
	}
	first = first[:n]
	if err := nameOtherFormat(first); err != nil {
		return s, err
	}
	if bytes.HasPrefix(first, []byte(dropin.Magic)) {
		s.offset = dropin.HeadSize
	} else {
		r = io.MultiReader(bytes.NewReader(first), r)
	}
	var head bytes.Buffer
	s.header, err = container.Peek(io.TeeReader(r, &head))
	switch {
	case errors.Is(err, io.EOF) && s.offset > 0:
		return s, fmt.Errorf("%w: it ends after %d bytes: %w", blocked.ErrTruncated, n, io.ErrUnexpectedEOF)
	case err != nil:
		return s, err
	case s.offset > 0 && [dropin.HeadSize]byte(first) != dropin.Prefix(s.header.FileSize()):
		return s, container.Corrupt("the header does not match the filter after it")
	}
	s.head = head.Bytes()
	s.format, err = keytext.FormatOf(s.header.Metadata)
	return s, err
}

// nameOtherFormat knows, by their first three words, the forms of this module's filters that are no container.
func nameOtherFormat(first []byte) error {
	if len(first) < dropin.HeadSize {
		return nil
	}
	m, k, stored := binary.BigEndian.Uint64(first), binary.BigEndian.Uint64(first[8:]), binary.BigEndian.Uint64(first[16:])
	switch {
	case m >= 1 && m < 1<<48 && k >= 1 && k <= dropin.MaxK && stored+1 >= m && stored < 1<<48:
		return fmt.Errorf("%w: this looks like a classic filter, as package classic and bits-and-blooms/bloom save it; load it with package classic or bloom", blocked.ErrKind)
	case bytes.HasPrefix(first, []byte(`{"m":`)):
		return fmt.Errorf("%w: this looks like a classic filter in JSON; load it with package classic or bloom", blocked.ErrKind)
	case bytes.HasPrefix(first, []byte(`"iUJMSw0KGg`)), bytes.HasPrefix(first, []byte(`"QkxPQ0tFRD`)): // the magic numbers in base64
		return fmt.Errorf("%w: this is a filter as a JSON string; decode its base64 first", blocked.ErrNotFilter)
	}
	return nil
}

func (s *start) info() Info {
	h := &s.header
	info := Info{
		Kind: h.Kind.String(), Version: container.Version, KeyFormat: s.format.Type.String(), DigestBytes: s.format.DigestLen,
		IgnoreCase: h.Hashing.IgnoreCase, Secret: h.Hashing.Keyed, Seed: h.Hashing.Seed,
		Capacity: h.Capacity, TargetRate: h.Rate, Metadata: h.Metadata.Copy(),
	}
	if h.Kind == container.Window {
		info.Period = time.Duration(h.Params[1])
	}
	if rate, growing := h.TotalRate(); growing {
		info.TargetRate = rate
	}
	return info
}
