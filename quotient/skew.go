package quotient

import (
	"math/bits"

	"github.com/blocked/blocked/internal/model"
)

// sampledBlocks keeps Stats quick at any size.
const sampledBlocks = 1024

// skewed reports whether evenly spaced blocks differ too much in how many of their homes have a run.
// Copies of a key share a home, so they count once. It follows no run, so damaged bytes cannot mislead it out of range.
func (t *slotArray) skewed() bool {
	var fills model.Fills
	blocks := t.homes / blockSlots
	sampled := min(blocks, sampledBlocks)
	for i := range sampled {
		at := i * blocks / sampled * t.blockBytes()
		fills[bits.OnesCount64(le.Uint64(t.word(at+atOccupied)))]++
	}
	return fills.Uneven(blockSlots)
}
