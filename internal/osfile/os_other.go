//go:build !unix && !windows

package osfile

import (
	"errors"
	"os"
)

func mapFile(*os.File, int) ([]byte, func() error, error) { return nil, nil, errors.ErrUnsupported }

func renameDurably(from, to string) error { return Rename(from, to) }
