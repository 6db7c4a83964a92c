//go:build !unix && !windows

package mem

import "errors"

const hasScratch = false

// Scratch returns size bytes, and a function to call when they are no longer needed.
// This platform has no memory outside the Go heap, and no way to ask how much is left.
func Scratch(size int) (buf []byte, release func(), err error) {
	if err := tryAllocating(size); err != nil {
		return nil, nil, err
	}
	return make([]byte, size), func() {}, nil
}

// tryAllocating only applies a fixed limit: a real trial would grow the heap for good.
func tryAllocating(size int) error {
	if size > 1<<30 {
		return errors.New("the limit on this platform is 1 GiB")
	}
	return nil
}
