package dedup

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/keytext"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/internal/saved"
	"github.com/blocked/blocked/internal/unpack"
	"github.com/blocked/blocked/scalable"
	"github.com/blocked/blocked/window"
)

// firstCapacity takes about 1 MiB at the default rate.
const firstCapacity = 200_000

// Config says what to remember. A state that exists keeps its own rate, window and hashing.
type Config struct {
	// State is the file to carry on from, if it is named and exists.
	State      string
	Rate       float64
	RateGiven  bool
	Window     time.Duration
	MaxBytes   uint64
	Secret     blocked.Option
	IgnoreCase bool
}

// Seen is the memory of the lines.
type Seen struct {
	filter      filter
	hasher      keyhash.Hasher
	compression unpack.Format // of the state that was loaded
	forgets     bool          // a line must be recorded each time that it is seen
}

type filter interface {
	blocked.HashProber
	io.WriterTo
	TryAddHashBatch(hashes []uint64) (int, error)
}

// WriteTo writes the state.
func (s *Seen) WriteTo(w io.Writer) (int64, error) { return s.compression.Repack(s.filter).WriteTo(w) }

func (s *Seen) record(hashes []uint64) error {
	_, err := s.filter.TryAddHashBatch(hashes)
	if errors.Is(err, blocked.ErrFull) {
		return withAdvice(err)
	}
	return err
}

func withAdvice(err error) error { return fmt.Errorf("%w; see --max-memory and --fp-rate", err) }

// Open loads the state, or makes an empty one.
func Open(c Config) (*Seen, error) {
	state, exists := new(saved.Stream), false
	if c.State != "" {
		if opened, err := saved.OpenStream(c.State); err == nil {
			defer opened.Close()
			state, exists = opened, true
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	opts := []blocked.Option{c.Secret, blocked.WithSeed(state.Seed), scalable.WithMaxBytes(c.MaxBytes)}
	if c.IgnoreCase || state.IgnoreCase {
		opts = append(opts, blocked.WithIgnoreCase())
	}
	values, err := option.Parse(opts, option.Hashing|option.MaxBytes)
	if err != nil {
		return nil, err
	}
	s := &Seen{hasher: keyhash.New(&values), compression: state.Compression, forgets: c.Window > 0 || state.Period > 0}
	if exists {
		s.filter, err = c.load(state, opts)
	} else {
		s.filter, err = c.create(opts)
	}
	return s, err
}

func (c *Config) create(opts []blocked.Option) (f filter, err error) {
	if c.Window > 0 {
		f, err = window.NewGrowing(firstCapacity, c.Rate, c.Window, opts...)
	} else {
		f, err = scalable.New(firstCapacity, c.Rate, opts...)
	}
	if err != nil {
		return nil, withAdvice(err)
	}
	return f, nil
}

func (c *Config) load(state *saved.Stream, opts []blocked.Option) (f filter, err error) {
	refuse := func(why string) error {
		return fmt.Errorf("%s %s; leave out the flag, or start another state file", c.State, why)
	}
	// A window that a program made has spent its whole rate, and so cannot grow.
	growingWindow := state.Kind == "window" && state.Growing()
	switch {
	case state.KeyFormat != keytext.Text.String() || state.Kind != "scalable" && !growingWindow:
		return nil, fmt.Errorf("%s is a %s filter of %s, not a state that dedup saved", c.State, state.Kind, state.KeyFormat)
	case c.RateGiven && c.Rate < state.TargetRate:
		return nil, refuse(fmt.Sprintf("was made for a rate of %g, and cannot keep a lower one", state.TargetRate))
	case c.Window > 0 && !growingWindow:
		return nil, refuse("was made without --window")
	case c.Window > 0 && c.Window != state.Period:
		return nil, refuse(fmt.Sprint("was made with --window ", state.Period))
	case growingWindow:
		f, err = saved.Load(state, window.ReadGrowing, opts...)
	default:
		f, err = saved.Load(state, scalable.Read, opts...)
	}
	if errors.Is(err, blocked.ErrTooLarge) {
		err = withAdvice(err)
	}
	return f, err
}
