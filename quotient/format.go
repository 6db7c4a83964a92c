package quotient

import (
	"math/bits"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/option"
)

var codec = container.Codec[core]{Kind: container.Quotient, Describe: describe, Attach: (*core).attach, Fill: (*core).fill}

func (f *core) header() container.Header {
	return f.base.Header(container.Quotient, container.Params{f.homes, f.width, f.count}, f.bytes())
}

func describe(h *container.Header, base container.Base, _ *option.Values) (core, error) {
	f := core{base: base, slotArray: slotArray{homes: h.Params[0], width: h.Params[1]}, count: h.Params[2]}
	if f.homes == 0 || f.homes%blockSlots != 0 || f.homes > maxHomes || f.width < 1 || f.width > maxWidth(f.homes) ||
		f.count > base.Capacity || base.Capacity > f.homes {
		return f, h.OutOfRange()
	}
	return f, h.Expect(f.header())
}

func (f *core) attach(payload []byte) error {
	f.data = payload
	return nil
}

// fill checks the whole slot array: probes survive a damaged one, but adds and removals rely on its order.
func (f *core) fill(r *container.Reader) (err error) {
	f.data, err = r.Payload()
	if err != nil {
		return err
	}
	return f.check()
}

func (f *core) check() error {
	var count uint64
	if !f.walk(func(uint64) { count++ }) || count != f.count {
		return container.Corrupt("the runs of the quotient filter contradict each other, or its count")
	}
	return nil
}

// walk visits every fingerprint, in rising order. It stops, and returns false, if the slot array is not well formed.
func (t *slotArray) walk(visit func(fingerprint uint64)) bool {
	var (
		slot, previous uint64
		unmatched      int64 // run ends, less runs
	)
	for first := uint64(0); first < t.slots(); first += blockSlots {
		at := t.blockAt(first)
		occupied := le.Uint64(t.word(at + atOccupied))
		unmatched += int64(bits.OnesCount64(le.Uint64(t.word(at+atRunEnds))) - bits.OnesCount64(occupied))
		if t.spill(first) != max(slot, first)-first || first >= t.homes && occupied != 0 {
			return false
		}
		for ; occupied != 0; occupied &= occupied - 1 {
			home := first + uint64(bits.TrailingZeros64(occupied))
			slot = max(slot, home)
			for ended := false; !ended; slot++ {
				if slot == t.slots() {
					return false
				}
				fingerprint := home<<t.width | t.remainder(slot)
				if fingerprint < previous {
					return false
				}
				visit(fingerprint)
				previous, ended = fingerprint, t.bit(atRunEnds, slot)
			}
		}
	}
	return unmatched == 0
}
