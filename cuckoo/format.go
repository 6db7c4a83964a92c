package cuckoo

import (
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/option"
)

var codec = container.Codec[core]{Kind: container.Cuckoo, Describe: describe, Attach: (*core).attach}

func (f *core) header() container.Header {
	return f.base.Header(container.Cuckoo, container.Params{f.buckets, f.width}, f.bytes())
}

func describe(h *container.Header, base container.Base, _ *option.Values) (core, error) {
	buckets, width := h.Params[0], h.Params[1]
	if buckets < 1 || buckets > maxBuckets || !validWidth(width) {
		return core{}, h.OutOfRange()
	}
	f := core{base: base, layout: newLayout(buckets, width)}
	return f, h.Expect(f.header())
}

// attach needs no check: any bits make a valid filter.
func (f *core) attach(payload []byte) error {
	f.data = payload
	return nil
}
