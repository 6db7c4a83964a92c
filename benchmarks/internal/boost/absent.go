//go:build !boost

// Package boost calls Boost.Bloom. This build lacks the tag boost, so it has only the names.
package boost

// Available says whether this build has Boost.
const Available = false

const absent = "built without the tag boost"

// Filter cannot be made in this build.
type Filter struct{}

// New panics.
func New(int, uint64) Filter { panic(absent) }

// Free panics.
func (Filter) Free() { panic(absent) }

// Insert panics.
func (Filter) Insert([]uint64, bool) { panic(absent) }

// Probe panics.
func (Filter) Probe([]uint64, []bool, bool) { panic(absent) }
