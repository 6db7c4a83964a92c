package fuse

import (
	"math/bits"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/option"
)

var codec = container.Codec[core]{Kind: container.Fuse, Describe: describe, Attach: (*core).attach}

// The limits of the file format.
const (
	alignment     = 64 // of the slots
	entryBytes    = 16 // of one shard, in the directory
	maxShards     = 1024
	maxSegmentLen = 1 << 16
	maxShardSlots = 1<<32 - 1
)

func directoryBytes(shards int) uint64 {
	return uint64(entryBytes*shards+alignment-1) &^ (alignment - 1)
}

func (f *core) header() container.Header {
	return f.base.Header(container.Fuse, container.Params{uint64(len(f.shards)), f.bits()}, uint64(len(f.data)))
}

func describe(h *container.Header, base container.Base, _ *option.Values) (core, error) {
	shards, slotBits := h.Params[0], h.Params[1]
	if shards > maxShards || bits.OnesCount64(shards) != 1 || slotBits != 8 && slotBits != 16 && slotBits != 32 ||
		h.Params != (container.Params{shards, slotBits}) || h.PayloadLen < directoryBytes(int(shards)) {
		return core{}, h.OutOfRange()
	}
	return core{base: base, shards: make([]shard, shards), width: width(slotBits / 16)}, nil
}

// attach copies the directory and checks it, so that no probe can leave the payload.
func (f *core) attach(payload []byte) error {
	f.data, f.slots = payload, payload[directoryBytes(len(f.shards)):]
	var total uint64
	for i := range f.shards {
		entry := payload[entryBytes*i:]
		segments, segmentLen := uint64(le.Uint32(entry)), uint64(le.Uint32(entry[4:]))
		if segments < 3 || segmentLen > maxSegmentLen || bits.OnesCount64(segmentLen) != 1 || segments*segmentLen > maxShardSlots {
			return container.Corrupt("shard %d has %d segments of %d slots", i, segments, segmentLen)
		}
		f.shards[i] = shard{first: total, span: (segments - 2) * segmentLen, segmentLen: segmentLen, salt: le.Uint64(entry[8:])}
		total += segments * segmentLen
	}
	if total<<f.width != uint64(len(f.slots)) {
		return container.Corrupt("the shards have %d bytes of slots, and the payload has %d", total<<f.width, len(f.slots))
	}
	f.shareSlots()
	return nil
}

func (f *core) shareSlots() {
	for i, s := range f.shards {
		f.shards[i].slots = f.slots[s.first<<f.width:][:s.size()<<f.width]
	}
}

func (f *core) writeDirectory() {
	for i, s := range f.shards {
		entry := f.data[entryBytes*i:]
		le.PutUint32(entry, uint32(s.size()/s.segmentLen))
		le.PutUint32(entry[4:], uint32(s.segmentLen))
		le.PutUint64(entry[8:], s.salt)
	}
}
