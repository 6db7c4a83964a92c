//go:build unix

package osfile

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

func mapFile(f *os.File, size int) ([]byte, func() error, error) {
	data, err := unix.Mmap(int(f.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
	if errors.Is(err, unix.ENODEV) {
		err = errors.ErrUnsupported
	}
	if err != nil {
		return nil, nil, err
	}
	return data, func() error { return unix.Munmap(data) }, nil
}

func renameDurably(from, to string) error {
	// The folder is opened first, so that a failure to open it leaves the old file in place.
	parent, _ := filepath.Split(to)
	dir, err := os.Open(parent + ".")
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := Rename(from, to); err != nil {
		return err
	}
	// Some file systems cannot sync a folder, and say so.
	if err := dir.Sync(); err != nil && !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
