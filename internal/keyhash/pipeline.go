package keyhash

const (
	// Lookahead is how many keys ahead of its probe a key's memory is prefetched.
	Lookahead = 64
	// step is how many keys are hashed between two kernel calls. A short burst of
	// prefetches fits the CPU's miss buffers, so the next hashes run while it is in flight.
	step = 32
)

// Pipeline hashes a batch Lookahead keys ahead of its consumer:
//
//	var p keyhash.Pipeline
//	prefetch(p.Start(hasher, keys))
//	for at := 0; at < keys.Len(); {
//		ready, ahead := p.Next(hasher, keys, at)
//		... prefetch ahead[i], work on ready[i] ...
//		at += len(ready)
//	}
type Pipeline struct {
	ring [2 * Lookahead]uint64
}

// Start returns the first hashes, for the consumer to prefetch.
func (p *Pipeline) Start(h *Hasher, keys *Keys) []uint64 {
	return h.Fill(p.ring[:Lookahead], keys, 0)
}

// Next returns the hashes of the next keys, from index at, and as many hashes
// to prefetch. Near the end of the batch the latter are stale, and then nil.
func (p *Pipeline) Next(h *Hasher, keys *Keys, at int) (ready, ahead []uint64) {
	const size = uint(len(p.ring))
	left := keys.Len() - at
	ready = p.ring[uint(at)%size:][:min(step, left)]
	if left <= Lookahead {
		return ready, nil
	}
	ahead = p.ring[uint(at+Lookahead)%size:][:step]
	h.Fill(ahead, keys, at+Lookahead)
	return ready, ahead
}
