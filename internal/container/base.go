package container

import (
	"fmt"
	"sync/atomic"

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
	Metadata MetadataHolder
}

// NewBase checks the arguments of a constructor, which also takes the options in more. The metadata is shared.
func NewBase(capacity uint64, rate float64, opts []option.Option, more option.Names) (Base, option.Values, error) {
	v, err := option.Parse(opts, option.Creating|more)
	if err == nil {
		err = CheckRate(rate)
	}
	if err != nil {
		return Base{}, v, err
	}
	metadata, err := NewMetadata(v.Metadata)
	return Base{keyhash.New(&v), capacity, rate, ShareMetadata(metadata)}, v, err
}

// CheckRate refuses what is no false-positive rate.
func CheckRate(rate float64) error {
	if rate > 0 && rate < 1 {
		return nil
	}
	return fmt.Errorf("%w: the false-positive rate must be above 0 and below 1, such as 0.01 for 1%%; got %v", errs.ErrInvalid, rate)
}

// IsZero reports whether the filter is closed, or was never made or loaded.
func (b *Base) IsZero() bool { return b.Rate == 0 }

// Live returns the hasher. It panics for the zero Base.
func (b *Base) Live() *keyhash.Hasher {
	if b.IsZero() {
		panic(NotLive)
	}
	return &b.Hasher
}

// Header returns the header of the filter.
func (b *Base) Header(kind Kind, params Params, payloadLen uint64) Header {
	return Header{kind, b.Live().Spec, b.Capacity, b.Rate, params, payloadLen, b.Metadata.Copy()}
}

// MetadataHolder is a plain [Metadata], or the result of [ShareMetadata].
type MetadataHolder interface {
	Copy() map[string]string
}

// sharedMetadata lies outside its filter, which a method with a value receiver copies while others may set the pairs.
type sharedMetadata struct{ current atomic.Pointer[Metadata] }

func (s *sharedMetadata) Copy() map[string]string { return s.current.Load().Copy() }

// ShareMetadata returns a holder whose pairs [SetSharedMetadata] can replace while other goroutines read them.
func ShareMetadata(m Metadata) MetadataHolder {
	s := new(sharedMetadata)
	s.current.Store(&m)
	return s
}

// SetSharedMetadata checks pairs, and copies them into a holder from [ShareMetadata].
func SetSharedMetadata(holder MetadataHolder, pairs map[string]string) error {
	metadata, err := NewMetadata(pairs)
	if err == nil {
		holder.(*sharedMetadata).current.Store(&metadata)
	}
	return err
}

// SetMetadata checks and copies pairs. It replaces the holder, so other filters that have the old one are not changed.
func SetMetadata(holder *MetadataHolder, pairs map[string]string) error {
	metadata, err := NewMetadata(pairs)
	if err == nil {
		*holder = metadata
	}
	return err
}
