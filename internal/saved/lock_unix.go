//go:build unix && !aix

package saved

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lockOpenFile takes a lock that lasts until the file is closed.
func lockOpenFile(file *os.File) error {
	switch err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); {
	case err == nil:
		return nil
	case errors.Is(err, unix.EWOULDBLOCK), errors.Is(err, unix.EINTR):
		return errHeld
	}
	return errors.ErrUnsupported // as on some network file systems
}
