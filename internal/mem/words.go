package mem

import "unsafe"

// Words views b, which must be aligned to 8 bytes, as words in this host's byte order.
func Words(b []byte) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/8)
}

// Bytes is the reverse of Words.
func Bytes(words []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

// Flags views answers as bytes, which are 0 or 1.
func Flags(found []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(found))), len(found))
}

// Halves views four words as their halves, in this host's order.
func Halves(words *[4]uint64) *[8]uint32 { return (*[8]uint32)(unsafe.Pointer(words)) }

// Pairs views eight indexes as bytes, so that two can be stored at a time.
func Pairs(indexes *[8]uint32) *[32]byte { return (*[32]byte)(unsafe.Pointer(indexes)) }

// Address returns where b starts, for a prefetch.
func Address(b []byte) uint64 { return uint64(address(b)) }
