package build

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/counting"
	"github.com/blocked/blocked/cuckoo"
	"github.com/blocked/blocked/fuse"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/quotient"
	"github.com/blocked/blocked/ribbon"
)

// maker turns hashes into one kind of filter.
type maker interface {
	add(hashes []uint64) error
	finish(ctx context.Context) (Made, error)
	close()
}

// order is all that a maker is told.
type order struct {
	Shape
	hashing  []blocked.Option
	tempDir  string
	progress *Progress
}

func (o *order) overCapacity(distinct string) error {
	return fmt.Errorf("the input has %s distinct keys, more than --capacity %d; raise it or leave it out", distinct, o.Capacity)
}

// Kind is a kind that can be built, beside the blocked filter.
type Kind struct {
	Name, Can string
	BytesFor  func(capacity uint64, rate float64) (uint64, error)
	static    bool // it takes no keys later
	newMaker  func(order) (maker, error)
}

// OtherKinds is in the order in which plan shows them. A new kind goes last, since programs may index the JSON.
var OtherKinds = []Kind{
	{"fuse", "never changes", fuse.BytesFor, true, building[*fuse.Filter](fuse.NewBuilder)},
	{"cuckoo", "removes keys", cuckoo.BytesFor, false, addingOnce(cuckoo.New, (*cuckoo.Filter).TryAddHashBatch)},
	{"quotient", "removes keys, doubles and merges", quotient.BytesFor, false, addingOnce(quotient.New, (*quotient.Filter).TryAddHashBatch)},
	{"counting", "removes and counts keys", counting.BytesFor, false, addingOnce(counting.New, addCounting)},
	{"ribbon", "never changes; the smallest for a long list", ribbon.BytesFor, true, building[*ribbon.Filter](ribbon.NewBuilder)},
}

var addCounting = infallible((*counting.Filter).AddHashBatch)

// KindNames lists every kind that can be built.
func KindNames() string {
	names := []string{"blocked"}
	for _, k := range OtherKinds {
		names = append(names, k.Name)
	}
	return strings.Join(names, ", ")
}

// Check finds what is wrong with a shape before any list is read.
func (s Shape) Check() error {
	_, err := s.constructor()
	return err
}

func newMaker(o order) (maker, error) {
	create, err := o.constructor()
	if err != nil {
		return nil, err
	}
	return create(o)
}

func (s Shape) constructor() (func(order) (maker, error), error) {
	capacity := max(1, s.Capacity)
	i := slices.IndexFunc(OtherKinds, func(k Kind) bool { return k.Name == s.Kind })
	switch {
	case s.Kind == "blocked":
		_, err := Plan(capacity, s.Rate, s.BlocksPerKey)
		return newBlockedMaker, err
	case i < 0:
		return nil, fmt.Errorf("--kind %q is none of %s", s.Kind, KindNames())
	case s.BlocksPerKey != 0:
		return nil, errors.New("--blocks-per-key is only for --kind blocked")
	case OtherKinds[i].static && s.Sized:
		return nil, fmt.Errorf("a %s filter takes no keys later, so leave --capacity out", s.Kind)
	}
	bytes, err := OtherKinds[i].BytesFor(capacity, s.Rate)
	if err == nil {
		err = mem.Check(bytes)
	}
	return OtherKinds[i].newMaker, err
}
