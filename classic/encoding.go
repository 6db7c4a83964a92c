package classic

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/dropin"
	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/mem"
)

var errBlockedLayout = fmt.Errorf("%w: this one has the blocked layout; load it with the package that saved it", errs.ErrKind)

// checkShape refuses dimensions that a saved filter may not have. length is how many bits are stored.
func checkShape(m, k, length uint64) error {
	switch {
	case k < 1 || k > dropin.MaxK:
		return fmt.Errorf("k must be 1 to %d; it is %d", dropin.MaxK, k)
	case m == 0:
		return errors.New("m is 0")
	case length < m && m > 1: // New(0, k) has m = 1, and stores no bit until a key is added
		return fmt.Errorf("m is %d, but only %d bits are stored", m, length)
	}
	return nil
}

// saved returns the bits to save, or an error if no reader would take them.
func (f *BloomFilter) saved() (*bitset.BitSet, error) {
	if err := checkShape(uint64(f.m), uint64(f.k), uint64(f.m)); err != nil {
		return nil, fmt.Errorf("%w: the filter cannot be saved: %w", errs.ErrInvalid, err)
	}
	if f.set.Len() < f.m && f.m > 1 {
		return f.Copy().set, nil // FromWithM was given too few words
	}
	return f.set, nil
}

// WriteTo writes m and k as big-endian 64-bit words, and then the bits. It refuses a k above 2,048.
func (f *BloomFilter) WriteTo(stream io.Writer) (int64, error) {
	set, err := f.saved()
	if err != nil {
		return 0, err
	}
	out := container.CountingWriter{W: stream}
	err = binary.Write(&out, binary.BigEndian, [2]uint64{uint64(f.m), uint64(f.k)})
	if err == nil {
		_, err = set.WriteTo(&out)
	}
	return out.N, err
}

// ReadFrom replaces f with the filter that [BloomFilter.WriteTo] wrote, and reads not a byte past it.
// The format has no checksum. After an error f is unchanged.
func (f *BloomFilter) ReadFrom(stream io.Reader) (int64, error) {
	head, n, err := dropin.ReadHead(stream)
	if err != nil {
		return n, err
	}
	if first := string(head[:8]); first == dropin.Magic || first == container.Magic {
		return n, errBlockedLayout
	}
	read, err := f.readBits(binary.BigEndian.Uint64(head[:]), binary.BigEndian.Uint64(head[8:]), head[16:], stream)
	return n + read, err
}

// readBits replaces f, given the encoded count of the bits that follow in r.
func (f *BloomFilter) readBits(m, k uint64, count []byte, r io.Reader) (int64, error) {
	order := bitset.BinaryOrder()
	length := order.Uint64(count)
	if m == 1 && length <= 1 && k == 1<<63 {
		k = 1 // on amd64, the old library gives this k to a filter for no keys
	}
	if err := checkShape(m, k, length); err != nil {
		return 0, container.Corrupt("%v", err)
	}
	if err := checkAddress(length); err != nil {
		return 0, err
	}
	size := bytesFor(length)
	data, n, err := container.ReadBytes(r, size)
	if err != nil {
		return n, err
	}
	words := mem.Words(data)
	for i := range words {
		words[i] = order.Uint64(data[8*i:])
	}
	*f = *assemble(uint(m), uint(k), bitset.FromWithLength(uint(length), words))
	return n, nil
}

// MarshalBinary returns the bytes that [BloomFilter.WriteTo] writes.
func (f *BloomFilter) MarshalBinary() ([]byte, error) {
	return container.Marshal(f, dropin.HeadSize+bytesFor(uint64(f.m)))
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

// MarshalJSON returns an object with the fields m, k and b, which is the bits in base64.
func (f BloomFilter) MarshalJSON() ([]byte, error) {
	if f.set == nil {
		return []byte(`{"m":0,"k":0,"b":null}`), nil
	}
	set, err := f.saved()
	if err != nil {
		return nil, err
	}
	// bitset's own method copies the whole text at once, which would hold up other goroutines. It still says which alphabet to use.
	alphabet := base64.URLEncoding
	if sample, _ := bitset.From([]uint64{^uint64(0)}).MarshalJSON(); bytes.Contains(sample, []byte("/")) {
		alphabet = base64.StdEncoding
	}
	head := fmt.Sprintf(`{"m":%d,"k":%d,"b":"`, f.m, f.k)
	size := uint64(len(head)) + (8+bytesFor(uint64(set.Len()))+2)/3*4 + uint64(len(`"}`))
	if err := mem.Check(size); err != nil {
		return nil, err
	}
	text := bytes.NewBuffer(append(make([]byte, 0, size), head...))
	encoder := base64.NewEncoder(alphabet, text)
	if _, err := set.WriteTo(encoder); err != nil {
		return nil, err
	}
	err = encoder.Close()
	return append(text.Bytes(), `"}`...), err
}

// UnmarshalJSON replaces f with the filter that [BloomFilter.MarshalJSON] gave. After an error f is unchanged.
func (f *BloomFilter) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte(`"`)) {
		return errBlockedLayout
	}
	var form *struct {
		M, K *uint64
		B    string
	}
	switch err := json.Unmarshal(data, &form); {
	case err != nil:
		return fmt.Errorf("%w: %w", errs.ErrNotFilter, err)
	case form != nil && (form.M == nil || form.K == nil):
		return fmt.Errorf("%w: the JSON object lacks m or k", errs.ErrNotFilter)
	case form == nil || *form.M == 0 && *form.K == 0 && form.B == "":
		*f = BloomFilter{}
		return nil
	}
	// A program may have told package bitset to use either alphabet.
	alphabet := base64.URLEncoding
	if strings.ContainsAny(form.B, "+/") {
		alphabet = base64.StdEncoding
	}
	raw, err := alphabet.DecodeString(form.B)
	if err != nil || len(raw) < 8 {
		return container.Corrupt("the JSON field b is not a set of bits in base64")
	}
	_, err = f.readBits(*form.M, *form.K, raw[:8], bytes.NewReader(raw[8:]))
	return err
}
