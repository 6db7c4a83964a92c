package container

import (
	"fmt"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/option"
)

// NotLive is the panic of a filter that has no memory.
const NotLive = "blocked: the filter is closed, or was never made or loaded"

// Base is the part of a filter that is the same for every kind.
type Base struct {
	keyhash.Hasher
	Capacity uint64
	Rate     float64
	Metadata Metadata
}

// NewBase checks the arguments of a constructor, which also takes the options in more.
func NewBase(capacity uint64, rate float64, opts []option.Option, more option.Names) (Base, option.Values, error) {
	v, err := option.Parse(opts, option.Creating|more)
	if err == nil {
		err = CheckRate(rate)
	}
	if err != nil {
		return Base{}, v, err
	}
	metadata, err := NewMetadata(v.Metadata)
	return Base{keyhash.New(&v), capacity, rate, metadata}, v, err
}

// CheckRate refuses what is no false-positive rate.
func CheckRate(rate float64) error {
	if rate > 0 && rate < 1 {
		return nil
	}
	return fmt.Errorf("%w: the false-positive rate must be above 0 and below 1, such as 0.01 for 1%%; got %v", errs.ErrInvalid, rate)
}

// Live returns the hasher. It panics for the zero Base.
func (b *Base) Live() *keyhash.Hasher {
	if b.Rate == 0 {
		panic(NotLive)
	}
	return &b.Hasher
}

// Header returns the header of the filter.
func (b *Base) Header(kind Kind, params Params, payloadLen uint64) Header {
	return Header{kind, b.Live().Spec, b.Capacity, b.Rate, params, payloadLen, b.Metadata}
}

// SetMetadata checks and copies pairs.
func (b *Base) SetMetadata(pairs map[string]string) error {
	metadata, err := NewMetadata(pairs)
	if err == nil {
		b.Metadata = metadata
	}
	return err
}
