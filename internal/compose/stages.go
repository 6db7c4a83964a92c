package compose

import (
	"io"

	"github.com/blocked/blocked"
)

// Stages is what a journal needs of a scalable filter. Its calls must not overlap each other, nor any add.
//
// A key that the filter takes for an old one sets no bit, and so relies on the bits of other keys in one stage.
// Those must come back in that very stage, so a journal records the stage of each key.
type Stages interface {
	// Newest returns the number of the newest stage, from 0, and how many more keys it takes.
	Newest() (stage int, room uint64)
	// Bytes returns the memory of all stages.
	Bytes() uint64
	// TestAndAdd tests and adds hashes, up to the first new one for which the newest stage has no room. It returns how many it got through.
	TestAndAdd(hashes []uint64, found []bool) int
	// Grow adds a stage, and returns its plan.
	Grow() (blocked.Plan, error)

	// Restore adds hashes to a stage, which had so much room after them. Doing it again changes nothing.
	Restore(stage int, room uint64, hashes []uint64) error
	// RestoreStage repeats Grow, unless the filter has that stage.
	RestoreStage(stage int, plan blocked.Plan) error
}

// StagesOf returns the Stages of one of package scalable's filters, and nil for any other. That package sets it, and so need not export them.
var StagesOf = func(io.WriterTo) Stages { return nil }
