package ribbon

import (
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/option"
)

var codec = container.Codec[core]{Kind: container.Ribbon, Describe: describe, Attach: (*core).attach}

// The limits of the file format.
const (
	maxColumns = 64
	maxLayers  = 16
	// The directory has each layer's number of buckets. It comes last, and so a probe's last group of columns stays in the payload.
	directoryBytes = 4 * maxLayers
)

func (f *core) header() container.Header {
	return f.base.Header(container.Ribbon, container.Params{f.wide, f.narrow}, uint64(len(f.data)))
}

func describe(h *container.Header, base container.Base, _ *option.Values) (core, error) {
	s := shape{wide: h.Params[0], narrow: h.Params[1]}
	if s.wide < 1 || s.wide > maxColumns || s.wide == 1 && s.narrow > 0 ||
		h.Params != (container.Params{s.wide, s.narrow}) || h.PayloadLen < directoryBytes {
		return core{}, h.OutOfRange()
	}
	return core{base: base, shape: s}, nil
}

// layerAfter returns a layer of so many buckets, without its data. Only the first has narrow blocks.
func (s shape) layerAfter(earlier int, buckets uint64) layer {
	if earlier > 0 {
		s.narrow = 0
	}
	return layer{starts: buckets*bucketSlots - blockSlots, shape: s}
}

func (l *layer) bytes() uint64 { return l.offset(l.blocks()) }

// attach reads the directory and checks it, so that no probe can leave the payload.
func (f *core) attach(payload []byte) error {
	f.data, f.layers = payload, nil
	size, total := uint64(len(payload)-directoryBytes), uint64(0)
	for i := range maxLayers {
		buckets := uint64(le.Uint32(payload[size:][4*i:]))
		if buckets == 0 {
			continue
		}
		l := f.layerAfter(i, buckets)
		if i != len(f.layers) || l.narrow >= l.blocks() || l.bytes() > size-total {
			return container.Corrupt("layer %d, of %d buckets, does not fit the header or the layers before it", i, buckets)
		}
		l.data, total = payload[total:], total+l.bytes()
		f.layers = append(f.layers, l)
	}
	if total != size {
		return container.Corrupt("the layers have %d bytes, and the payload has %d for them", total, size)
	}
	return nil
}
