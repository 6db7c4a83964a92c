package blockedpebble

import (
	"bytes"
	"errors"
	"math"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"

	"github.com/blocked/blocked"
)

func newPolicy(t *testing.T) pebble.FilterPolicy {
	t.Helper()
	p, err := NewPolicy(10)
	check(t, err)
	return p
}

func TestNameIsStable(t *testing.T) {
	if name := newPolicy(t).Name(); name != "blocked.TableFilter.v1" {
		t.Errorf("name = %q", name)
	}
}

func TestBadArguments(t *testing.T) {
	for _, bits := range []float64{-1, 0, 0.99, 64.01, math.NaN(), math.Inf(1)} {
		if p, err := NewPolicy(bits); p != nil || !errors.Is(err, blocked.ErrInvalid) {
			t.Errorf("NewPolicy(%v) = %v, %v", bits, p, err)
		}
		var opts pebble.Options
		if err := Configure(&opts, bits); !errors.Is(err, blocked.ErrInvalid) {
			t.Errorf("Configure(%v) = %v", bits, err)
		}
		if opts.Filters != nil || opts.Levels[0].FilterPolicy != nil {
			t.Errorf("Configure(%v) changed the options", bits)
		}
	}
	if err := Configure(nil, 10); !errors.Is(err, blocked.ErrInvalid) {
		t.Errorf("Configure(nil) = %v", err)
	}
}

type renamed struct {
	pebble.FilterPolicy
	name string
}

func (r renamed) Name() string { return r.name }

func TestConfigureKeepsOtherPolicies(t *testing.T) {
	builtin := bloom.FilterPolicy(10)
	shared := map[string]pebble.FilterPolicy{"listed": renamed{builtin, "listed"}}
	opts := &pebble.Options{Filters: shared}
	opts.Levels[2].FilterPolicy = renamed{builtin, "level"}
	opts.Levels[6].FilterPolicy = pebble.NoFilterPolicy
	check(t, Configure(opts, 10))

	for i, level := range opts.Levels {
		if name := level.FilterPolicy.Name(); name != policyName {
			t.Errorf("level %d has the policy %q", i, name)
		}
	}
	want := []string{policyName, builtin.Name(), "listed", "level"}
	for _, name := range want {
		if p := opts.Filters[name]; p == nil || p.Name() != name {
			t.Errorf("Filters[%q] = %v", name, p)
		}
	}
	if len(opts.Filters) != len(want) || len(shared) != 1 {
		t.Errorf("Filters = %v, and the caller's map = %v", opts.Filters, shared)
	}
}

func TestWritersAreIndependentAndReusable(t *testing.T) {
	p := newPolicy(t)
	writers := []pebble.FilterWriter{p.NewWriter(pebble.TableFilter), p.NewWriter(pebble.TableFilter)}
	for round := range 2 {
		for i, w := range writers {
			w.AddKey(key(2*round + i))
		}
		for i, w := range writers {
			filter, ok := bytes.CutPrefix(w.Finish([]byte("before")), []byte("before"))
			if !ok {
				t.Fatal("Finish overwrote dst")
			}
			for n := range 4 {
				if got := p.MayContain(pebble.TableFilter, filter, key(n)); got != (n == 2*round+i) {
					t.Errorf("round %d, writer %d: MayContain(%s) = %v", round, i, key(n), got)
				}
			}
		}
	}
}

func TestFailedFinishAnswersMaybe(t *testing.T) {
	p := newPolicy(t)
	// A builder without a size fails in Finish, as one with too many keys would.
	w := &writer{policy: p.(*policy)}
	w.AddKey(key(0))
	if filter := w.Finish(nil); len(filter) != 0 || !p.MayContain(pebble.TableFilter, filter, key(0)) {
		t.Errorf("filter = %x, want an empty one that answers maybe", filter)
	}
	w.AddKey(key(1))
	if filter := w.Finish(nil); p.MayContain(pebble.TableFilter, filter, key(0)) || !p.MayContain(pebble.TableFilter, filter, key(1)) {
		t.Error("the writer was not reset")
	}
}

func TestProbeDoesNotAllocate(t *testing.T) {
	p, k := newPolicy(t), key(0)
	w := p.NewWriter(pebble.TableFilter)
	w.AddKey(k)
	filter := w.Finish(nil)
	if n := testing.AllocsPerRun(100, func() { p.MayContain(pebble.TableFilter, filter, k) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
