//go:build unix && !aix

package osfile

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"github.com/blocked/blocked/internal/errs"
)

func lockFile(name string) (release func(), err error) {
	const flags = unix.O_NOFOLLOW | unix.O_NONBLOCK
	for {
		file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|flags, 0o666)
		if errors.Is(err, fs.ErrPermission) { // it may be another user's
			if theirs, readErr := os.OpenFile(name, os.O_RDONLY|flags, 0); readErr == nil {
				file, err = theirs, nil
			}
		}
		if err != nil {
			return nil, err
		}
		err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		if err == nil && stillNamed(file, name) {
			return func() {
				_ = os.Remove(name) // one that stays does no harm
				_ = file.Close()
			}, nil
		}
		_ = file.Close() // it was not written
		switch {
		case errors.Is(err, unix.EWOULDBLOCK):
			return nil, errs.ErrLocked
		case err != nil && !errors.Is(err, unix.EINTR): // as on some network file systems
			_ = os.Remove(name)
			return nil, errors.ErrUnsupported
		}
	}
}

// stillNamed is false if the last holder has removed the file since it was opened.
func stillNamed(file *os.File, name string) bool {
	held, heldErr := file.Stat()
	named, namedErr := os.Lstat(name)
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}
