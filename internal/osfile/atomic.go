// Package osfile is the operating-system layer: atomic writes and file mappings.
package osfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// WriteAtomic replaces the file at path with what write produces. Whatever
// happens, path holds the whole old file or the whole new one, and on success
// the new one is on stable storage. A symbolic link is followed, and an
// existing file's access rights are kept, or else narrowed. A file that is in
// use as a stream, such as a log behind /dev/stdout, is refused.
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

// CheckWritable returns the error that WriteAtomic would meet at its start, and changes nothing.
func CheckWritable(path string) error {
	reached := errors.New("writable")
	probe := func(w io.Writer) error {
		_, err := w.Write([]byte{0}) // a full disk still takes an empty file
		return cmp.Or(err, reached)
	}
	if err := WriteAtomic(path, probe); !errors.Is(err, reached) {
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
	path, old, err := findTarget(path)
	if err != nil {
		return err
	}
	if err := checkReplaceable(path, old); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		// Whoever opened the file before it had its rights would keep that access.
		// This mode also masks what the folder's default ACL grants.
		mode = 0o600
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
		inherit(temp, path, old)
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
