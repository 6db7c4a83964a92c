//go:build !unix && !windows

package osfile

import (
	"errors"
	"os"
)

func mapFile(*os.File, int) ([]byte, func() error, error) { return nil, nil, errors.ErrUnsupported }

// SyncFolderOf does nothing: a folder cannot be synced here.
func SyncFolderOf(string) error { return nil }

// RenameDurably is [Rename].
func RenameDurably(from, to string) error { return Rename(from, to) }
