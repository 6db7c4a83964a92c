package osfile

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"
	"time"
)

// Rename is os.Rename. Windows refuses to replace a file while a reader has it open, so there it tries again for two seconds.
func Rename(from, to string) error {
	const sharingViolation = syscall.Errno(32)
	for tries := 200; ; tries-- {
		err := os.Rename(from, to)
		if runtime.GOOS != "windows" || tries == 0 || !errors.Is(err, fs.ErrPermission) && !errors.Is(err, sharingViolation) {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}
