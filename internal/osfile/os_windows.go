package osfile

import (
	"os"

	"golang.org/x/sys/windows"

	"github.com/blocked/blocked/internal/mem"
)

func mapFile(f *os.File, size int) ([]byte, func() error, error) {
	section, err := windows.CreateFileMapping(windows.Handle(f.Fd()), nil, windows.PAGE_READONLY, 0, 0, nil)
	if err != nil {
		return nil, nil, err
	}
	// The view keeps the section alive.
	defer func() { _ = windows.CloseHandle(section) }()
	addr, err := windows.MapViewOfFile(section, windows.FILE_MAP_READ, 0, 0, uintptr(size))
	if err != nil {
		return nil, nil, err
	}
	return mem.At(addr, size), func() error { return windows.UnmapViewOfFile(addr) }, nil
}

// SyncFolderOf does nothing: a folder cannot be synced here.
func SyncFolderOf(string) error { return nil }

// RenameDurably is [Rename], and returns once the new name is on the disk.
func RenameDurably(from, to string) error {
	if err := Rename(from, to); err != nil {
		return err
	}
	// A folder cannot be synced here; flushing the file commits its new name.
	f, err := os.OpenFile(to, os.O_WRONLY, 0)
	if err != nil {
		// A reader has it open already. Its content was flushed before the rename.
		return nil //nolint:nilerr // the file is in place
	}
	defer f.Close()
	return f.Sync()
}
