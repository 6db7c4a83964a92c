//go:build unix || windows

package mem

const hasScratch = true

// tryAllocating asks the system for size bytes, and hands them back untouched.
func tryAllocating(size int) error {
	_, release, err := Scratch(size)
	if err == nil {
		release()
	}
	return err
}
