//go:build boost

// Package boost calls Boost.Bloom. The loops are in C++, so a batch pays for one cgo call.
package boost

/*
#cgo CXXFLAGS: -std=c++17 -O3 -march=native -DNDEBUG
#cgo noescape peer_insert
#cgo noescape peer_probe
#cgo nocallback peer_insert
#cgo nocallback peer_probe
#include "boost.h"
*/
import "C"

// Available says whether this build has Boost.
const Available = true

// Filter is a fast_multiblock32<8> or fast_multiblock64<8> filter.
type Filter struct{ peer *C.peer }

// New returns a filter of that many bits, whose words have 32 or 64 bits.
func New(wordBits int, bits uint64) Filter {
	return Filter{C.peer_new(C.int(wordBits), C.size_t(bits))}
}

// Free releases the filter.
func (f Filter) Free() { C.peer_free(f.peer) }

// Insert adds the hashes, with the bulk call or one by one.
func (f Filter) Insert(hashes []uint64, bulk bool) {
	C.peer_insert(f.peer, (*C.uint64_t)(&hashes[0]), C.size_t(len(hashes)), C.bool(bulk))
}

// Probe tests the hashes, with the bulk call or one by one.
func (f Filter) Probe(hashes []uint64, found []bool, bulk bool) {
	C.peer_probe(f.peer, (*C.uint64_t)(&hashes[0]), (*C.bool)(&found[0]), C.size_t(len(hashes)), C.bool(bulk))
}
