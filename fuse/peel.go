package fuse

import (
	"fmt"
	"slices"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/tally"
)

// maxAttempts bounds the salts that a shard tries. Nearly every shard takes the first or the second.
const maxAttempts = 100

// peeler fills shards. It finds a slot that only one key has, sets that key aside, and repeats.
// In the reverse order, each key then has a slot that it can set without harm to those before it.
// Nothing in it depends on the order of the keys.
type peeler struct {
	scratch tally.Scratch
	xors    []uint64 // for each slot, the xor of its keys' hashes
	counts  []uint8  // and how many they are
	queue   []uint32
}

// replay calls use with each of a shard's hashes, once.
type replay func(use func(hashes []uint64) error) error

// solve fills the slots of s. It may change the salt and the segments of s, but not its size.
func (p *peeler) solve(f *core, s *shard, keys uint64, hashes replay) error {
	size, segmentLen := s.size(), s.segmentLen
	if err := mem.Check(14 * size); err != nil {
		return err
	}
	for attempt := range uint64(maxAttempts) {
		// At some sizes the formulas leave too few segments, and half the length does far better.
		s.segmentLen, s.salt = segmentLen>>(attempt%2), attempt*saltStep
		s.span = size - 2*s.segmentLen
		wrapped, err := p.count(*s, hashes)
		if err != nil {
			return err
		}
		if wrapped {
			continue
		}
		if order := p.peel(*s); uint64(len(order)) == keys {
			p.assign(*s, f.width, order)
			if s.rate(f.width) <= f.base.Rate {
				return nil
			}
			mem.Clear(s.slots)
		}
	}
	return fmt.Errorf("%w: %d attempts found no place for these keys; try another seed, and check that ready hashes mix all 64 bits well",
		blocked.ErrInvalid, maxAttempts)
}

func zeroed[T uint8 | uint32 | uint64](buf []T, n uint64) []T {
	if uint64(cap(buf)) < n {
		return make([]T, n, n+n/32) // the next shard may be a little larger
	}
	clear(buf[:n])
	return buf[:n]
}

// count puts every key in its slots. wrapped is true if a slot has more keys than can be counted.
func (p *peeler) count(s shard, hashes replay) (wrapped bool, err error) {
	p.xors, p.counts = zeroed(p.xors, s.size()), zeroed(p.counts, s.size())
	err = hashes(func(hashes []uint64) error {
		xors, counts, seen := p.xors, p.counts[:len(p.xors)], uint8(0)
		for _, hash := range hashes {
			a, b, c := s.locate(hash)
			xors[a] ^= hash
			xors[b] ^= hash
			xors[c] ^= hash
			counts[a]++
			counts[b]++
			counts[c]++
			seen |= counts[a] | counts[b] | counts[c]
		}
		wrapped = wrapped || seen >= 128
		return nil
	})
	return wrapped, err
}

// peel returns the slot of each key that it could set aside. The key's hash stays in p.xors, at that slot.
func (p *peeler) peel(s shard) (order []uint32) {
	p.queue = zeroed(p.queue, s.size()+1)
	xors, counts, queue := p.xors, p.counts[:len(p.xors)], p.queue
	var end, done int
	for slot, count := range counts {
		queue[end] = uint32(slot)
		end += keyhash.OneIf(count == 1)
	}
	for next := 0; next < end; next++ {
		own := queue[next]
		if counts[own] == 0 {
			continue
		}
		hash := xors[own]
		leave := func(slot uint64) {
			xors[slot] ^= hash
			counts[slot]--
			queue[end] = uint32(slot)
			end += keyhash.OneIf(counts[slot] == 1)
		}
		a, b, c := s.locate(hash)
		leave(a)
		leave(b)
		leave(c)
		xors[own], queue[done] = hash, own
		done++
	}
	return queue[:done]
}

func (p *peeler) assign(s shard, w width, order []uint32) {
	slots := s.slots
	for _, own := range slices.Backward(order) {
		hash := p.xors[own]
		a, b, c := s.locate(hash)
		switch value, at := w.fingerprint(hash)^w.xor(slots, a<<w, b<<w, c<<w), uint64(own)<<w; w {
		case 0:
			slots[at] = uint8(value)
		case 1:
			le.PutUint16(slots[at:], uint16(value))
		default:
			le.PutUint32(slots[at:], value)
		}
	}
}
