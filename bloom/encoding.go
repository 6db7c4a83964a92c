package bloom

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/classic"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/dropin"
)

// The container's metadata holds m and k, where a checksum covers them.
const metaM, metaK = "bloom.m", "bloom.k"

func dimensions(m, k uint) map[string]string {
	return map[string]string{metaM: strconv.FormatUint(uint64(m), 10), metaK: strconv.FormatUint(uint64(k), 10)}
}

func containerSize(f *blocked.Filter) uint64 {
	header := container.Header{PayloadLen: f.Plan().Bytes(), Metadata: f.Metadata()}
	return header.FileSize()
}

// WriteTo writes the filter: in the old library's format if it has the classic layout,
// and otherwise in one that has checksums, and that the old library refuses.
func (f *BloomFilter) WriteTo(stream io.Writer) (int64, error) {
	if f.fast == nil {
		return f.old.WriteTo(stream)
	}
	head, out := dropin.Prefix(containerSize(f.fast)), container.CountingWriter{W: stream}
	_, err := out.Write(head[:])
	if err == nil {
		_, err = f.fast.WriteTo(&out)
	}
	return out.N, err
}

// ReadFrom replaces f with a saved filter of either layout, and reads not a byte past it.
// After an error f is unchanged.
func (f *BloomFilter) ReadFrom(stream io.Reader) (int64, error) {
	head, n, err := dropin.ReadHead(stream)
	if err != nil {
		return n, err
	}
	if string(head[:8]) != dropin.Magic {
		var old classic.BloomFilter
		n, err = old.ReadFrom(container.Prepend(head[:], stream))
		if err == nil {
			*f = *fromClassic(&old)
		}
		return n, err
	}

	fast := new(blocked.Filter)
	read, err := fast.ReadFrom(stream)
	n += read
	if errors.Is(err, io.EOF) {
		return n, fmt.Errorf("%w: nothing follows the header: %w", blocked.ErrTruncated, io.ErrUnexpectedEOF)
	} else if err != nil {
		return n, err
	}
	metadata := fast.Metadata()
	m, mErr := strconv.ParseUint(metadata[metaM], 10, strconv.IntSize)
	k, kErr := strconv.ParseUint(metadata[metaK], 10, strconv.IntSize)
	switch {
	case head != dropin.Prefix(containerSize(fast)):
		return n, container.Corrupt("the header does not match the filter after it")
	case mErr != nil || kErr != nil || m == 0 || k == 0 || k > 64 || m/16 > fast.Plan().Bytes():
		return n, container.Corrupt("m is %q, and k is %q", metadata[metaM], metadata[metaK])
	}
	*f = BloomFilter{m: uint(m), k: uint(k), fast: fast}
	return n, nil
}

// MarshalBinary returns the bytes that [BloomFilter.WriteTo] writes.
func (f *BloomFilter) MarshalBinary() ([]byte, error) {
	if f.fast == nil {
		return f.old.MarshalBinary()
	}
	return container.Marshal(f, dropin.HeadSize+containerSize(f.fast))
}

// UnmarshalBinary is [BloomFilter.ReadFrom] for the filter at the start of data.
func (f *BloomFilter) UnmarshalBinary(data []byte) error {
	_, err := f.ReadFrom(bytes.NewReader(data))
	return err
}

// GobEncode is [BloomFilter.MarshalBinary].
func (f *BloomFilter) GobEncode() ([]byte, error) { return f.MarshalBinary() }

// GobDecode is [BloomFilter.UnmarshalBinary].
func (f *BloomFilter) GobDecode(data []byte) error { return f.UnmarshalBinary(data) }

// MarshalJSON returns the old library's object for the classic layout,
// and otherwise a string: the binary form in base64.
func (f BloomFilter) MarshalJSON() ([]byte, error) {
	if f.fast == nil {
		return f.old.MarshalJSON()
	}
	return container.EncodeJSON(&f)
}

// UnmarshalJSON replaces f with a filter in either JSON form. After an error f is unchanged.
func (f *BloomFilter) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte(`"`)) {
		var old classic.BloomFilter
		err := old.UnmarshalJSON(data)
		if err == nil {
			*f = *fromClassic(&old)
		}
		return err
	}
	var raw []byte
	if json.Unmarshal(data, &raw) != nil || !bytes.HasPrefix(raw, []byte(dropin.Magic)) {
		return fmt.Errorf("%w: the JSON string is not a filter in base64", blocked.ErrNotFilter)
	}
	return f.UnmarshalBinary(raw)
}
