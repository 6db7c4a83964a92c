package blocked

import (
	"fmt"
	"io"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/option"
)

// WriteFile saves the filter, atomically and durably: whatever happens, path
// holds the whole old file or the whole new one. Programs that have the old
// file mapped keep it, except on Windows, where WriteFile then fails.
func (f *Filter) WriteFile(path string) error { return container.WriteFile(path, f) }

// WriteTo writes the filter to w, without a copy in memory. The same keys and
// options give the same bytes on every machine, whatever the order of the adds.
func (f *Filter) WriteTo(w io.Writer) (int64, error) { return container.Write(w, f.header(), f.data) }

// MarshalBinary returns the bytes that [Filter.WriteTo] writes.
func (f *Filter) MarshalBinary() ([]byte, error) {
	header := f.header()
	return container.Marshal(f, header.FileSize())
}

// ReadFile loads a saved filter into memory, and verifies it.
func ReadFile(path string, opts ...Option) (*Filter, error) {
	return loaded(codec.ReadFile(path, opts))
}

// Read loads one saved filter from r, and verifies it. It reads not a byte past
// the filter's end. If r is at its end already, the error also matches [io.EOF].
func Read(r io.Reader, opts ...Option) (*Filter, error) {
	c, _, err := codec.Read(r, opts)
	return loaded(c, err)
}

func loaded(c core, err error) (*Filter, error) {
	if err != nil {
		return nil, err
	}
	return &Filter{c}, nil
}

// ReadFrom replaces f with the filter that [Read] loads from r,
// given f's secret if it has one. After an error f is unchanged.
func (f *Filter) ReadFrom(r io.Reader) (int64, error) {
	c, n, err := codec.Read(r, []Option{f.hasher.SecretOption()})
	if err == nil {
		f.core = c
	}
	return n, err
}

// UnmarshalBinary replaces f with a verified copy of the filter in data,
// using f's secret if it has one. After an error f is unchanged.
func (f *Filter) UnmarshalBinary(data []byte) error {
	c, err := codec.Unmarshal(data, []Option{f.hasher.SecretOption()})
	if err == nil {
		f.core = c
	}
	return err
}

var codec = container.Codec[core]{Kind: container.Blocked, Options: option.BlocksPerKey, Describe: describe, Attach: (*core).attach}

func (f *core) attach(payload []byte) error {
	f.data = payload
	return nil
}

func (f *core) header() container.Header {
	return container.Header{
		Kind: container.Blocked, Hashing: f.hasher.Spec, Capacity: f.plan.Capacity, Rate: f.plan.TargetRate,
		Params:     container.Params{f.live().blocks, uint64(f.k), uint64(f.blocksPerKey)},
		PayloadLen: f.plan.Bytes(), Metadata: f.metadata,
	}
}

// describe returns the filter that h describes, still without its data.
func describe(h *container.Header, base container.Base, v *option.Values) (core, error) {
	plan := Plan{Capacity: h.Capacity, TargetRate: h.Rate, Blocks: h.Params[0], K: int(h.Params[1]), BlocksPerKey: int(h.Params[2])}
	if err := plan.checkShape(); err != nil {
		return core{}, container.Corrupt("%v", err)
	}
	switch {
	case h.Params != container.Params{plan.Blocks, uint64(plan.K), uint64(plan.BlocksPerKey)}:
		return core{}, h.OutOfRange()
	case h.PayloadLen != plan.Bytes():
		return core{}, container.Corrupt("a payload of %d bytes for %d blocks", h.PayloadLen, plan.Blocks)
	case v.Has(option.BlocksPerKey) && v.BlocksPerKey != plan.BlocksPerKey:
		return core{}, fmt.Errorf("%w: the file has %d blocks per key, not %d", ErrIncompatible, plan.BlocksPerKey, v.BlocksPerKey)
	}
	return newCore(plan, base.Hasher, h.Metadata, nil), nil
}
