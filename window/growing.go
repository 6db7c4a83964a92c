package window

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/option"
)

const (
	// stepLen is how many keys of a batch go through the parts together.
	stepLen         = 1024
	minPartCapacity = 4 * stepLen
)

// Growing is a window filter that needs no capacity. It is a series of window filters, its parts. Before the newest is full,
// one with four times the capacity and half the rate takes over. The older ones are probed until they have forgotten everything.
//
// Any number of goroutines may add to it, probe it and save it at once, but adds take turns.
// Of all callers who TryTestAndAdd one key within a period, at most one is told that it is new.
// The zero Growing is good only as the receiver of [Growing.ReadFrom] or [Growing.UnmarshalBinary].
type Growing struct {
	base     container.Base // its rate is that of all parts together
	period   time.Duration
	settings option.Values // the clock and the cap
	series   *series
}

type series struct {
	sync.RWMutex
	parts []*Filter // the oldest first; replaced, never changed
	room  int64     // how many keys may go in before the next look at the statistics
}

// WithMaxBytes caps the memory of a [Growing] filter, new or loaded. An add that needs more gets [blocked.ErrFull].
// The cap is not saved with the filter. 0 means no cap.
func WithMaxBytes(n uint64) blocked.Option {
	return option.New(option.MaxBytes, func(v *option.Values) { v.MaxBytes = n })
}

// NewGrowing returns an empty filter that remembers each key for period, and whose false-positive rate stays at most rate.
// Its first part holds capacity keys a period, or 4,096 if that is more. Each part has three generations.
// Its metadata has the limits of [Growing.SetMetadata].
func NewGrowing(capacity uint64, rate float64, period time.Duration, opts ...blocked.Option) (*Growing, error) {
	base, v, err := container.NewBase(capacity, rate, opts, option.Clock|option.MaxBytes)
	if err == nil {
		err = checkPeriod(period)
	}
	if err != nil {
		return nil, err
	}
	f := &Growing{base, period, settingsOf(&v), new(series)}
	if err := f.checkMetadata(v.Metadata); err != nil {
		return nil, err
	}
	if err := f.grow(max(capacity, minPartCapacity), rate/2, blocked.ErrInvalid); err != nil {
		return nil, err
	}
	return f, nil
}

// settingsOf leaves out the secret, which printing a filter must not show.
func settingsOf(v *option.Values) option.Values {
	return option.Values{Given: v.Given & option.Clock, Clock: v.Clock, MaxBytes: v.MaxBytes}
}

// Period returns how long a key is remembered, at least.
func (f *Growing) Period() time.Duration { return f.period }

// Stats reads the whole filter, and adds up its parts. A key that two parts have counts twice.
// Parts counts the generations of all, and Fill is that of the newest part.
func (f *Growing) Stats() (all blocked.Stats) {
	for _, part := range f.parts() {
		s := part.Stats()
		s.Bytes, s.Parts, s.Rate = s.Bytes+all.Bytes, s.Parts+all.Parts, min(1, s.Rate+all.Rate)
		s.Capacity, s.Count = s.Capacity+all.Capacity, s.Count+all.Count
		s.OverCapacity, s.Saturated = s.OverCapacity || all.OverCapacity, s.Saturated || all.Saturated
		s.Skewed = s.Skewed || all.Skewed
		all = s
	}
	all.TargetRate = f.base.Rate
	return all
}

func (f *Growing) parts() []*Filter {
	f.base.Live()
	f.series.RLock()
	defer f.series.RUnlock()
	return f.series.parts
}

func (f *Growing) contains(hash uint64) bool {
	return slices.ContainsFunc(f.parts(), func(part *Filter) bool { return part.contains(hash) })
}

func (f *Growing) containsKeys(keys *keyhash.Keys, found []bool) (count int) {
	parts := f.parts()
	if len(parts) == 1 {
		return parts[0].containsKeys(keys, found)
	}
	var buf [stepLen]uint64
	found = keys.Answers(found)
	clear(found)
	for at := 0; at < len(found); at += stepLen {
		count += markFound(parts, f.base.Fill(buf[:], keys, at), found[at:])
	}
	return count
}

// markFound sets found[i] if one of the parts may contain hash i, and returns how many it changed.
func markFound(parts []*Filter, hashes []uint64, found []bool) (count int) {
	var answers [stepLen]bool
	for _, part := range parts {
		part.containsKeys(&keyhash.Keys{Hashes: hashes}, answers[:])
		for i, is := range answers[:len(hashes)] {
			count += keyhash.OneIf(is && !found[i])
			found[i] = found[i] || is
		}
	}
	return count
}

func (f *Growing) tryAdd(hash uint64) error { return f.renew([]uint64{hash}, nil) }

func (f *Growing) tryTestAndAdd(hash uint64) (bool, error) {
	var found [1]bool
	err := f.renew([]uint64{hash}, found[:])
	return found[0], err
}

func (f *Growing) tryAddKeys(keys *keyhash.Keys) (int, error) { return f.renewKeys(keys, nil) }

func (f *Growing) tryTestAndAddKeys(keys *keyhash.Keys, found []bool) (int, error) {
	return f.renewKeys(keys, keys.Answers(found))
}

// renewKeys also gives the answers, unless found is nil.
func (f *Growing) renewKeys(keys *keyhash.Keys, found []bool) (done int, err error) {
	var buf [stepLen]uint64
	for hasher := f.base.Live(); done < keys.Len(); {
		hashes := hasher.Fill(buf[:], keys, done)
		if err := f.renew(hashes, found[min(done, len(found)):]); err != nil {
			return done, err
		}
		done += len(hashes)
	}
	return done, nil
}

// renew adds up to stepLen hashes to the newest part: all, or none.
func (f *Growing) renew(hashes []uint64, found []bool) error {
	s := f.series
	s.Lock()
	defer s.Unlock()
	if err := f.makeRoom(int64(len(hashes))); err != nil {
		return err
	}
	older := len(s.parts) - 1
	s.parts[older].renewKeys(&keyhash.Keys{Hashes: hashes}, found)
	if found != nil {
		markFound(s.parts[:older], hashes, found)
	}
	s.room -= int64(len(hashes))
	return nil
}

func (f *Growing) makeRoom(keys int64) error {
	s := f.series
	if s.room >= keys {
		return nil
	}
	s.dropEmpty()
	newest := s.parts[len(s.parts)-1].Stats()
	// The margin covers the error of Count.
	s.room = int64(newest.Capacity)*98/100 - int64(newest.Count)
	if s.room >= max(keys, int64(newest.Capacity/4)) {
		return nil
	}
	return f.grow(max(4*newest.Capacity, minPartCapacity), newest.TargetRate/2, blocked.ErrFull)
}

func (s *series) dropEmpty() {
	newest := s.parts[len(s.parts)-1]
	s.parts = slices.DeleteFunc(slices.Clone(s.parts), func(part *Filter) bool { return part != newest && part.Stats().Fill == 0 })
}

func (s *series) bytes() (sum uint64) {
	for _, part := range s.parts {
		for _, generation := range part.wheel.current.Load().generations {
			sum += generation.Plan().Bytes()
		}
	}
	return sum
}

// grow adds a part. refusal is the error's sentinel if a limit forbids that.
func (f *Growing) grow(capacity uint64, rate float64, refusal error) error {
	s := f.series
	plan, err := planGeneration(capacity, rate, defaultGenerations)
	need, limit := s.bytes()+defaultGenerations*plan.Bytes(), f.settings.MaxBytes
	switch {
	case errors.Is(err, blocked.ErrInvalid): // its advice is for a generation's rate, which the caller never chose
		return fmt.Errorf("%w: 64-bit hashes cannot keep a rate of %g with room for %d keys", refusal, f.base.Rate, capacity)
	case err != nil:
		return err
	case limit > 0 && need > limit:
		return fmt.Errorf("%w: it needs %s, and its cap is %s", refusal, mem.Size(need), mem.Size(limit))
	case len(s.parts) == maxParts:
		return fmt.Errorf("%w: it has reached the limit of %d parts", refusal, maxParts)
	}
	base := container.Base{Hasher: f.base.Hasher, Capacity: capacity, Rate: rate, Metadata: container.Metadata{}}
	part, err := create(base, f.period, defaultGenerations, &f.settings)
	if err == nil {
		s.parts, s.room = append(slices.Clip(s.parts), part), int64(capacity)
	}
	return err
}
