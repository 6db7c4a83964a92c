package scalable

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/compose"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/option"
)

var codec = container.Codec[core]{Kind: container.Scalable, Options: option.MaxBytes, Describe: describe, Fill: (*core).fill}

const roomSize = 8

func (f *core) header() container.Header { return f.headerOf(f.series()) }

func (f *core) headerOf(s *series) container.Header {
	return f.base.Header(container.Scalable, container.Params{uint64(len(s.stages)), f.maxBytes}, compose.SavedSize(s.stages)+roomSize)
}

// WriteTo writes the filter to w, without a copy in memory. A [Concurrent] takes adds
// meanwhile; what it writes is valid, and holds every key whose add returned before the call.
func (f *core) WriteTo(w io.Writer) (int64, error) {
	s := f.series()
	return container.WriteFunc(w, f.headerOf(s), func(w io.Writer) error {
		if err := compose.Write(w, s.stages); err != nil {
			return err
		}
		// The room is read last, so that it allows for every key whose bits were written.
		return binary.Write(w, binary.LittleEndian, max(0, s.room.Load()))
	})
}

func describe(h *container.Header, base container.Base, v *option.Values) (core, error) {
	stages, maxBytes := h.Params[0], h.Params[1]
	overhead := stages*new(container.Header).FileSize() + roomSize
	if stages < 1 || stages > maxStages || h.Params != (container.Params{stages, maxBytes}) || h.PayloadLen < overhead {
		return core{}, h.OutOfRange()
	}
	if v.Has(option.MaxBytes) {
		maxBytes = v.MaxBytes
	}
	if bytes := h.PayloadLen - overhead; maxBytes > 0 && bytes > maxBytes {
		return core{}, fmt.Errorf("%w: it takes %d bytes, and the cap is %d", blocked.ErrTooLarge, bytes, maxBytes)
	}
	return core{base: base, maxBytes: maxBytes, growth: new(growth)}, nil
}

func (f *core) fill(r *container.Reader) error {
	stages, err := compose.Read(r, int(r.Params[0]))
	if err != nil {
		return err
	}
	var left uint64
	if err := binary.Read(r, binary.LittleEndian, &left); err != nil {
		return err
	}
	s := newSeries(stages, left)
	if _, rate := s.spent(); rate > f.base.Rate || left > stages[0].Plan().Capacity {
		return container.Corrupt("the stages' rates add up to more than the target, or the newest has more room than capacity")
	}
	f.growth.current.Store(s)
	return nil
}
