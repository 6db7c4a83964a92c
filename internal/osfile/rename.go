package osfile

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"syscall"
	"time"
)

const sharingViolation = syscall.Errno(32)

// Rename is os.Rename. Windows refuses to replace a file while a reader has it open, so there it tries again for two seconds.
func Rename(from, to string) error {
	return retryOnWindows(func() error { return os.Rename(from, to) }, fs.ErrPermission, sharingViolation)
}

// Remove is os.Remove, and waits on Windows as Rename does.
func Remove(path string) error {
	return retryOnWindows(func() error { return os.Remove(path) }, fs.ErrPermission, sharingViolation)
}

// OpenPatiently calls open. Windows refuses to open a file while it is being renamed, so there it tries again for two seconds.
func OpenPatiently(open func() error) error { return retryOnWindows(open, sharingViolation) }

// retryOnWindows goes by the clock, since do may wait in the same way, as a reload's opener does.
func retryOnWindows(do func() error, passing ...error) error {
	for start := time.Now(); ; {
		err := do()
		if runtime.GOOS != "windows" || time.Since(start) >= 2*time.Second || !slices.ContainsFunc(passing, func(kind error) bool { return errors.Is(err, kind) }) {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}
