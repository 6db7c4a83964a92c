package dedup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/durable"
	"github.com/blocked/blocked/internal/journal"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/keytext"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/internal/osfile"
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
	// Waiting is called if another run has the state, before this one waits for it.
	Waiting func()
}

// Seen is the memory of the lines.
type Seen struct {
	filter  filter
	hasher  keyhash.Hasher
	forgets bool // a line must be recorded each time that it is seen
	// These are nil if there is no state.
	finish func(context.Context) error
	unlock func()
}

type filter interface {
	blocked.HashProber
	io.WriterTo
	TryAddHashBatch(hashes []uint64) (int, error)
}

// Close saves the state, if there is one, and lets the next run have it. It gives up if ctx ends.
func (s *Seen) Close(ctx context.Context) error {
	if s.finish == nil {
		return nil
	}
	done := make(chan error, 1)
	go func() {
		err := s.finish(ctx)
		s.unlock()
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done(): // the process is about to end, and the next run tidies up
		return ctx.Err()
	}
}

func (s *Seen) record(hashes []uint64) error {
	_, err := s.filter.TryAddHashBatch(hashes)
	if errors.Is(err, blocked.ErrFull) {
		return withAdvice(err)
	}
	return err
}

func withAdvice(err error) error { return fmt.Errorf("%w; see --max-memory and --fp-rate", err) }

// Open takes the state's lock and loads it, or makes an empty one.
func Open(ctx context.Context, c Config) (*Seen, error) {
	if c.State == "" {
		return c.open(new(saved.Stream))
	}
	unlock, err := osfile.Lock(ctx, c.State, c.Waiting)
	if err != nil {
		return nil, err
	}
	state, err := saved.OpenStream(c.State)
	if err == nil {
		defer state.Close()
		err = c.check(state)
	} else if errors.Is(err, fs.ErrNotExist) {
		state, err = new(saved.Stream), nil
	}
	var s *Seen
	if err == nil {
		s, err = c.open(state)
	}
	if err != nil {
		unlock()
		return nil, err
	}
	s.unlock = unlock
	return s, nil
}

// check refuses a file that is no state, or that the flags contradict.
func (c *Config) check(state *saved.Stream) error {
	refuse := func(why string) error {
		return fmt.Errorf("%s %s; leave out the flag, or start another state file", c.State, why)
	}
	// A window that a program made has spent its whole rate, and so cannot grow.
	growingWindow := state.Kind == "window" && state.Growing()
	switch {
	case state.KeyFormat != keytext.Text.String() || state.Kind != "scalable" && !growingWindow:
		return fmt.Errorf("%s is a %s filter of %s, not a state that dedup saved", c.State, state.Kind, state.KeyFormat)
	case c.RateGiven && c.Rate < state.TargetRate:
		return refuse(fmt.Sprintf("was made for a rate of %g, and cannot keep a lower one", state.TargetRate))
	case c.Window > 0 && !growingWindow:
		return refuse("was made without --window")
	case c.Window > 0 && c.Window != state.Period:
		return refuse(fmt.Sprint("was made with --window ", state.Period))
	}
	return nil
}

// open is given the zero Stream if there is no state yet.
func (c *Config) open(state *saved.Stream) (*Seen, error) {
	opts, hasher, err := saved.Hashing(c.Secret, state.Seed, c.IgnoreCase || state.IgnoreCase)
	if err != nil {
		return nil, err
	}
	opts = append(opts, scalable.WithMaxBytes(c.MaxBytes))
	s := &Seen{hasher: hasher, forgets: c.Window > 0 || state.Period > 0}
	switch {
	case c.State == "":
		s.filter, err = c.create(opts)
	case s.forgets || state.Compression != unpack.None || !journal.At(c.State).NamesFit():
		err = c.openWhole(s, state, opts)
	default:
		err = c.openJournaled(s, cmp.Or(state.TargetRate, c.Rate), opts)
	}
	if errors.Is(err, blocked.ErrTooLarge) || errors.Is(err, blocked.ErrInvalid) {
		err = withAdvice(err)
	}
	return s, err
}

func (c *Config) create(opts []blocked.Option) (filter, error) {
	if c.Window > 0 {
		return window.NewGrowing(firstCapacity, c.Rate, c.Window, opts...)
	}
	return scalable.New(firstCapacity, c.Rate, opts...)
}

func (c *Config) openJournaled(s *Seen, rate float64, opts []blocked.Option) error {
	f, err := durable.OpenScalable(c.State, firstCapacity, rate, append(opts, option.New(option.Locked, nil))...)
	s.filter, s.finish = f, func(context.Context) error { return f.Close() }
	return err
}

func (c *Config) openWhole(s *Seen, state *saved.Stream, opts []blocked.Option) (err error) {
	if err := saved.RefuseJournal(c.State); err != nil {
		return err
	}
	var f filter
	switch state.Kind {
	case "":
		f, err = c.create(opts)
	case "window":
		f, err = saved.Load(state, window.ReadGrowing, opts...)
	default:
		f, err = saved.Load(state, scalable.Read, opts...)
	}
	if err != nil {
		return err
	}
	if plain, ok := f.(*scalable.Filter); ok {
		f = plain.ToConcurrent()
	}
	whole, err := keepWhole(c.State, f, state.Compression.Repack(f), state.Kind == "")
	s.filter, s.finish = whole, whole.finish
	return err
}
