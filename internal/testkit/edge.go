package testkit

import "unsafe"

// AtEdge returns n elements that touch one of the guard pages round an area from [Guarded].
func AtEdge[T bool | byte | uint64](area []byte, n int, end bool) []T {
	if end {
		area = area[len(area)-n*int(unsafe.Sizeof(*new(T))):]
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&area[0])), n)
}
