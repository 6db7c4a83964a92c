// Package osfile is the operating-system layer: atomic writes and file mappings.
package osfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

var errNotRegular = errors.New("not a regular file")

// WriteAtomic replaces the file at path with what write produces. Whatever
// happens, path holds the whole old file or the whole new one, and on success
// the new one is on stable storage. A symbolic link is followed, and an
// existing file's permissions are kept.
func WriteAtomic(path string, write func(io.Writer) error) error {
	if err := writeAtomic(path, write); err != nil {
		// The temporary file's name would only confuse.
		var onTemp *fs.PathError
		if errors.As(err, &onTemp) && isTemp(onTemp.Path) {
			err = onTemp.Err
		}
		return &fs.PathError{Op: "write", Path: path, Err: err}
	}
	return nil
}

// CheckWritable returns the error that WriteAtomic would meet before it writes, and changes nothing.
func CheckWritable(path string) error {
	reached := errors.New("writable")
	if err := WriteAtomic(path, func(io.Writer) error { return reached }); !errors.Is(err, reached) {
		return err
	}
	return nil
}

const tempPrefix, tempSuffix = ".blocked-", ".tmp"

func isTemp(path string) bool {
	matched, _ := filepath.Match(tempPrefix+"*"+tempSuffix, filepath.Base(path)) // the pattern is valid
	return matched
}

func writeAtomic(path string, write func(io.Writer) error) error {
	path, old, err := followLinks(path)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		// Renaming over a device or a pipe would destroy it.
		if !old.Mode().IsRegular() {
			return errNotRegular
		}
		mode = old.Mode().Perm()
	}
	dir, _ := filepath.Split(path)
	tempPath := fmt.Sprintf("%s%s%016x%s", dir, tempPrefix, rand.Uint64(), tempSuffix)
	temp, err := os.OpenFile(tempPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	// These run after a panic in write too, and find nothing to do after a success.
	defer func() {
		_ = temp.Close()
		_ = os.Remove(tempPath)
	}()

	if old != nil {
		inherit(temp, old)
	}
	if err := write(temp); err != nil {
		return err
	}
	if err := temp.Sync(); err != nil {
		return err
	}
	if err := temp.Close(); err != nil {
		return err
	}
	return renameDurably(tempPath, path)
}

// followLinks returns the file that path finally names, which need not exist, and its details if it does.
func followLinks(path string) (string, fs.FileInfo, error) {
	// Links such as /dev/stdout lead to a pipe that has no name to follow.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return path, info, nil
	}
	const maxLinks = 40
	for range maxLinks {
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, nil, nil
		}
		if err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, info, err
		}
		target, err := os.Readlink(path)
		if err != nil {
			return "", nil, err
		}
		if !filepath.IsAbs(target) {
			// Not Join: it would drop "..", which is wrong after a linked folder.
			dir, _ := filepath.Split(path)
			target = dir + target
		}
		path = target
	}
	return "", nil, errors.New("too many levels of symbolic links")
}
