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

// RenameDurably is [Rename], and returns once the new name is on the disk.
func RenameDurably(from, to string) error {
	return inSyncedFolder(to, func() error { return Rename(from, to) })
}

// SyncFolderOf returns once the names in the folder of path are on the disk.
func SyncFolderOf(path string) error { return inSyncedFolder(path, func() error { return nil }) }

// inSyncedFolder opens the folder first, so that a failure to open it changes nothing.
func inSyncedFolder(path string, change func() error) error {
	parent, _ := filepath.Split(path)
	dir, err := os.Open(parent + ".")
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := change(); err != nil {
		return err
	}
	// Some file systems cannot sync a folder, and say so.
	if err := dir.Sync(); err != nil && !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
