package build

import (
	"fmt"
	"io"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/counting"
	"github.com/blocked/blocked/cuckoo"
	"github.com/blocked/blocked/internal/saved"
	"github.com/blocked/blocked/quotient"
	"github.com/blocked/blocked/scalable"
	"github.com/blocked/blocked/window"
)

// extensible is a loaded filter that takes more keys.
type extensible interface {
	Filter
	blocked.HashProber
	Metadata() map[string]string
}

// room is what uses up a kind's capacity.
type room uint8

const (
	newKeysTakeRoom room = iota
	allKeysTakeBits      // a key that is there is renewed
	allKeysTakeSlots
	growsAsNeeded
)

// target is a filter, and how keys go into it.
type target struct {
	filter extensible
	insert func(hashes []uint64) (int, error)
	room   room
	// removes is true if a key that is added twice must be removed twice.
	removes bool
}

func loadTarget(path string, s *saved.Stream, secret blocked.Option) (target, error) {
	switch {
	case s.FromBloom:
		return target{}, saved.FromBloomError(path)
	case s.Kind == "blocked":
		return loadAs(s, secret, blocked.Read, infallible((*blocked.Filter).AddHashBatch), target{room: newKeysTakeRoom})
	case s.Kind == "scalable":
		return loadAs(s, secret, scalable.Read, (*scalable.Filter).TryAddHashBatch, target{room: growsAsNeeded})
	case s.Kind == "window" && s.Growing():
		return loadAs(s, secret, window.ReadGrowing, (*window.Growing).TryAddHashBatch, target{room: growsAsNeeded})
	case s.Kind == "window":
		return loadAs(s, secret, window.Read, infallible((*window.Filter).AddHashBatch), target{room: allKeysTakeBits})
	case s.Kind == "counting":
		return loadAs(s, secret, counting.Read, addCounting, target{room: newKeysTakeRoom, removes: true})
	case s.Kind == "cuckoo":
		return loadAs(s, secret, cuckoo.Read, (*cuckoo.Filter).TryAddHashBatch, target{room: allKeysTakeSlots, removes: true})
	case s.Kind == "quotient":
		return loadAs(s, secret, quotient.Read, (*quotient.Filter).TryAddHashBatch, target{room: allKeysTakeSlots, removes: true})
	}
	return target{}, fmt.Errorf("%s is a %s filter, which takes no keys once it is built; build it again from all the lists", path, s.Kind)
}

func loadAs[F extensible](
	s *saved.Stream, secret blocked.Option, read func(io.Reader, ...blocked.Option) (F, error), insert func(F, []uint64) (int, error), t target,
) (target, error) {
	f, err := saved.Load(s, read, secret)
	t.filter, t.insert = f, func(hashes []uint64) (int, error) { return insert(f, hashes) }
	return t, err
}

func infallible[F extensible](add func(F, []uint64)) func(F, []uint64) (int, error) {
	return func(f F, hashes []uint64) (int, error) {
		add(f, hashes)
		return len(hashes), nil
	}
}
