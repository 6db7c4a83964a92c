package blocked

import (
	"fmt"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/option"
)

var codec = container.Codec[core]{Kind: container.Blocked, Options: option.BlocksPerKey, Describe: describe, Attach: (*core).attach}

func (f *core) attach(payload []byte) error {
	f.data = payload
	return nil
}

func (f *core) header() container.Header {
	return container.Header{
		Kind: container.Blocked, Hashing: f.hasher.Spec, Capacity: f.plan.Capacity, Rate: f.plan.TargetRate,
		Params:     container.Params{f.live().blocks, uint64(f.k), uint64(f.blocksPerKey)},
		PayloadLen: f.plan.Bytes(), Metadata: f.metadata.Copy(),
	}
}

// describe returns the filter that h describes, still without its data.
func describe(h *container.Header, base container.Base, v *option.Values) (core, error) {
	plan := Plan{Capacity: h.Capacity, TargetRate: h.Rate, Blocks: h.Params[0], K: int(h.Params[1]), BlocksPerKey: int(h.Params[2])}
	if err := plan.checkShape(); err != nil {
		return core{}, container.Corrupt("%v", err)
	}
	switch {
	case h.Params != container.Params{plan.Blocks, uint64(plan.K), uint64(plan.BlocksPerKey)}:
		return core{}, h.OutOfRange()
	case h.PayloadLen != plan.Bytes():
		return core{}, container.Corrupt("a payload of %d bytes for %d blocks", h.PayloadLen, plan.Blocks)
	case v.Has(option.BlocksPerKey) && v.BlocksPerKey != plan.BlocksPerKey:
		return core{}, fmt.Errorf("%w: the file has %d blocks per key, not %d", ErrIncompatible, plan.BlocksPerKey, v.BlocksPerKey)
	}
	return newCore(plan, base.Hasher, h.Metadata, nil), nil
}
