package container

import (
	"cmp"
	"io"

	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/option"
)

// Codec loads one kind of filter, whose state is a C.
type Codec[C any] struct {
	Kind Kind
	// Options are those that its loaders take beyond option.Loading.
	Options option.Names
	// Describe checks a header, and returns the filter without its payload.
	Describe func(h *Header, base Base, v *option.Values) (C, error)
	// Attach gives a filter its payload, which may be read-only and damaged. Probes must survive that.
	Attach func(c *C, payload []byte) error
	// Fill, if set, reads the payload of a filter that can change. Otherwise Attach is given a copy.
	Fill func(c *C, r *Reader) error
}

func (k *Codec[C]) describe(h *Header, v *option.Values) (c C, err error) {
	hasher, err := keyhash.Load(h.Hashing, v)
	if err != nil {
		return c, err
	}
	return k.Describe(h, Base{hasher, h.Capacity, h.Rate, h.Metadata}, v)
}

func (k *Codec[C]) load(opts []option.Option, read func(Decode) error) (c C, err error) {
	v, err := option.Parse(opts, option.Loading|k.Options)
	if err != nil {
		return c, err
	}
	err = read(func(r *Reader) (err error) {
		c, err = k.describe(&r.Header, &v)
		if err != nil {
			return err
		}
		r.owner = cmp.Or(v.Owner, r.owner)
		if k.Fill != nil {
			return k.Fill(&c, r)
		}
		payload, err := r.Payload()
		if err != nil {
			return err
		}
		return k.Attach(&c, payload)
	})
	return c, err
}

// ReadFile is the function [ReadFile] for this kind.
func (k *Codec[C]) ReadFile(path string, opts []option.Option) (C, error) {
	return k.load(opts, func(decode Decode) error { return ReadFile(path, k.Kind, decode) })
}

// Read is the function [Read] for this kind.
func (k *Codec[C]) Read(r io.Reader, opts []option.Option) (c C, n int64, err error) {
	c, err = k.load(opts, func(decode Decode) error {
		n, err = Read(r, k.Kind, decode)
		return err
	})
	return c, n, err
}

// Unmarshal is the function [Unmarshal] for this kind.
func (k *Codec[C]) Unmarshal(data []byte, opts []option.Option) (C, error) {
	return k.load(opts, func(decode Decode) error { return Unmarshal(data, k.Kind, decode) })
}

// Open is the function [Open] for this kind.
func (k *Codec[C]) Open(path string, opts []option.Option) (C, Image, error) {
	return k.attach(opts, func(v *option.Values, keep Attach) (Image, error) { return Open(path, k.Kind, v, keep) })
}

// View is the function [View] for this kind.
func (k *Codec[C]) View(data []byte, opts []option.Option) (C, Image, error) {
	return k.attach(opts, func(v *option.Values, keep Attach) (Image, error) { return View(data, k.Kind, v, keep) })
}

func (k *Codec[C]) attach(opts []option.Option, open func(*option.Values, Attach) (Image, error)) (c C, image Image, err error) {
	v, err := option.Parse(opts, option.Loading|k.Options)
	if err != nil {
		return c, image, err
	}
	image, err = open(&v, func(h *Header, payload []byte) (err error) {
		c, err = k.describe(h, &v)
		if err != nil {
			return err
		}
		return k.Attach(&c, payload)
	})
	return c, image, err
}

// Expect refuses a header unless its dimensions are those that the filter it describes would write.
func (h *Header) Expect(want Header) error {
	switch {
	case h.Params != want.Params:
		return h.OutOfRange()
	case h.PayloadLen != want.PayloadLen:
		return Corrupt("a payload of %d bytes, where the parameters give %d", h.PayloadLen, want.PayloadLen)
	}
	return nil
}

// OutOfRange returns the error for parameters that no filter has.
func (h *Header) OutOfRange() error {
	return Corrupt("the header's parameters %v are out of range", h.Params)
}
