// Package osfile is the operating-system layer: atomic writes and file mappings.
package osfile

import (
	"cmp"
	"context"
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
	return explain(path, writeAtomic(path, randomTemp, write))
}

// WriteLocked is WriteAtomic for the holder of the file's lock. If it is killed, the next holder removes its temporary file.
func WriteLocked(path string, write func(io.Writer) error) error {
	return explain(path, writeAtomic(path, LockedTemp, write))
}

func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	// The temporary file's name would only confuse.
	var onTemp *fs.PathError
	if errors.As(err, &onTemp) && isTemp(onTemp.Path) {
		err = onTemp.Err
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}

// CheckWritable returns the error that WriteAtomic would meet at its start, and changes nothing.
func CheckWritable(path string) error { return checkWritable(path, WriteAtomic) }

// CheckWritableLocked is CheckWritable for WriteLocked.
func CheckWritableLocked(path string) error { return checkWritable(path, WriteLocked) }

func checkWritable(path string, replace func(string, func(io.Writer) error) error) error {
	reached := errors.New("writable")
	probe := func(w io.Writer) error {
		_, err := w.Write([]byte{0}) // a full disk still takes an empty file
		return cmp.Or(err, reached)
	}
	if err := replace(path, probe); !errors.Is(err, reached) {
		return err
	}
	return nil
}

// Until returns a function that writes content, and fails once ctx has ended.
func Until(ctx context.Context, content io.WriterTo) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := content.WriteTo(cancellable{ctx, w})
		return err
	}
}

type cancellable struct {
	ctx context.Context
	w   io.Writer
}

func (c cancellable) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(p)
}

const tempPrefix, tempSuffix = ".blocked-", ".tmp"

func randomTemp(target string) string {
	dir, _ := filepath.Split(target)
	return fmt.Sprintf("%s%s%016x%s", dir, tempPrefix, rand.Uint64(), tempSuffix)
}

func isTemp(path string) bool {
	random, _ := filepath.Match(tempPrefix+"*"+tempSuffix, filepath.Base(path)) // the patterns are valid
	locked, _ := filepath.Match(LockedTemp("*"), filepath.Base(path))
	return random || locked
}

// CreateLike makes a new file that has the access rights of model, or narrower ones. If there is no model, it has the usual rights.
func CreateLike(path, model string) (*os.File, error) {
	old, err := os.Stat(model)
	if errors.Is(err, fs.ErrNotExist) {
		old, err = nil, nil
	}
	if err != nil {
		return nil, err
	}
	return createLike(path, model, old)
}

func createLike(path, model string, old fs.FileInfo) (*os.File, error) {
	mode := fs.FileMode(0o666)
	if old != nil {
		// Whoever opened the file before it had its rights would keep that access.
		// This mode also masks what the folder's default ACL grants.
		mode = 0o600
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil && old != nil {
		inherit(file, model, old)
	}
	return file, err
}

func writeAtomic(path string, tempFor func(target string) string, write func(io.Writer) error) error {
	path, old, err := findTarget(path)
	if err != nil {
		return err
	}
	if err := checkReplaceable(path, old); err != nil {
		return err
	}
	tempPath := tempFor(path)
	temp, err := createLike(tempPath, path, old)
	if err != nil {
		return err
	}
	// These run after a panic in write too, and find nothing to do after a success.
	defer func() {
		_ = temp.Close()
		_ = os.Remove(tempPath)
	}()

	if err := write(temp); err != nil {
		return err
	}
	if err := temp.Sync(); err != nil {
		return err
	}
	if err := temp.Close(); err != nil {
		return err
	}
	return RenameDurably(tempPath, path)
}
