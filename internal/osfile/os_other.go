//go:build !unix && !windows

package osfile

import (
	"errors"
	"io/fs"
	"os"
)

func mapFile(*os.File, int) ([]byte, func() error, error) { return nil, nil, errors.ErrUnsupported }

func inherit(*os.File, fs.FileInfo) {}

func renameDurably(from, to string) error { return Rename(from, to) }
