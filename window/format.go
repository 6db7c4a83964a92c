package window

import (
	"fmt"
	"io"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/compose"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/option"
)

var codec = container.Codec[core]{Kind: container.Window, Options: option.Clock, Describe: describeWhole, Fill: (*core).fill}

// clockOption keeps the receiver's clock in ReadFrom.
func (f *core) clockOption() blocked.Option {
	if f.wheel == nil || f.wheel.clock == nil {
		return blocked.Option{}
	}
	return WithClock(f.wheel.clock)
}

func (f *core) header() container.Header {
	f.base.Live()
	return f.headerOf(f.wheel.current.Load())
}

func (f *core) headerOf(t *turn) container.Header {
	start := t.start
	if f.wheel.clock == nil {
		// The wall clock may have been set since the turn began.
		now := time.Now()
		start = now.Round(0).Add(start.Sub(now))
	}
	params := container.Params{uint64(len(t.generations)), uint64(f.period), uint64(start.Unix()), uint64(start.Nanosecond())}
	return f.base.Header(container.Window, params, compose.SavedSize(t.generations))
}

// WriteTo writes the filter to w, without a copy in memory. What it writes holds every key of the period whose add
// returned before the call. Other calls go on meanwhile, but wait for it if the generations are due to turn.
func (f *core) WriteTo(w io.Writer) (n int64, err error) {
	f.base.Live()
	f.wheel.still(func(t *turn) {
		n, err = container.WriteFunc(w, f.headerOf(t), func(w io.Writer) error { return compose.Write(w, t.generations) })
	})
	return n, err
}

// describeWhole refuses one part of several, which would report the others' keys absent.
func describeWhole(h *container.Header, base container.Base, v *option.Values) (core, error) {
	if parts, ok := h.Metadata[container.MetaParts]; ok && parts != "1" {
		return core{}, fmt.Errorf("%w: this is a growing window in %.9s parts; load it with ReadGrowing or package anyfilter", blocked.ErrKind, parts)
	}
	return describe(h, base, v)
}

func describe(h *container.Header, base container.Base, v *option.Values) (core, error) {
	n, period, seconds, nanoseconds := h.Params[0], time.Duration(h.Params[1]), int64(h.Params[2]), h.Params[3]
	if n < 2 || n > maxGenerations || period <= 0 || period > maxPeriod ||
		seconds < -1<<61 || seconds > 1<<61 || nanoseconds >= 1e9 || h.Params[4]|h.Params[5] != 0 {
		return core{}, h.OutOfRange()
	}
	base.Metadata = container.ShareMetadata(h.Metadata)
	w, err := newWheel(period, int(n), v)
	return core{base, period, w}, err
}

func (f *core) fill(r *container.Reader) error {
	generations, err := compose.Read(r, int(r.Params[0]))
	if err != nil {
		return err
	}
	start := time.Unix(int64(r.Params[2]), int64(r.Params[3]))
	if f.wheel.clock == nil {
		// This ties the start to the monotonic clock. One in the future, from a clock that was wrong, would stop the wheel.
		now := time.Now()
		start = now.Add(-max(0, now.Sub(start)))
	}
	f.wheel.start(generations, start)
	return nil
}
