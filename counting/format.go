package counting

import (
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/option"
)

var codec = container.Codec[core]{Kind: container.Counting, Describe: describe, Attach: (*core).attach}

// The limits of the file format.
const maxBlocks, maxK = 1 << 32, 16

func (f *core) header() container.Header {
	return f.base.Header(container.Counting, container.Params{f.blocks, f.k}, f.blocks*blockBytes)
}

func describe(h *container.Header, base container.Base, _ *option.Values) (core, error) {
	f := core{base: base, blocks: h.Params[0], k: h.Params[1]}
	if f.blocks < 1 || f.blocks > maxBlocks || f.k < 1 || f.k > maxK {
		return f, h.OutOfRange()
	}
	return f, h.Expect(f.header())
}

func (f *core) attach(payload []byte) error {
	f.data = payload
	return nil
}
