package journal

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/osfile"
)

// Disk is the file system. Tests put in its place one that forgets what was not synced.
type Disk interface {
	// Open opens a file for reading, and Update for writing too.
	Open(path string) (File, error)
	Update(path string) (File, error)
	// Create makes a file with the access rights of model, if that exists.
	Create(path, model string) (File, error)
	// Rename returns once the new name is on the disk, and SyncNames once all the names in path's folder are.
	Rename(from, to string) error
	SyncNames(path string) error
	Remove(path string) error
	// Names reports whether path still leads to the open file.
	Names(path string, file File) bool
}

// File is what is used of an [os.File].
type File interface {
	io.ReadWriteCloser
	io.ReaderAt
	io.WriterAt
	io.Seeker
	Truncate(size int64) error
	Sync() error
}

// OS is the real Disk.
type OS struct{}

func asFile(f *os.File, err error) (File, error) {
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Open is part of [Disk].
func (OS) Open(path string) (File, error) { return asFile(container.OpenRegular(path)) }

// Update is part of [Disk].
func (OS) Update(path string) (File, error) {
	// A journal has its filter's rights, and a filter that is read-only can still be replaced.
	if info, err := os.Stat(path); err == nil && info.Mode()&0o200 == 0 {
		_ = os.Chmod(path, info.Mode()|0o200) // if this fails, so does the open
	}
	return asFile(os.OpenFile(path, os.O_RDWR, 0))
}

// Names is part of [Disk].
func (OS) Names(path string, file File) bool {
	named, namedErr := os.Stat(path)
	held, heldErr := file.(*os.File).Stat()
	return namedErr == nil && heldErr == nil && os.SameFile(named, held)
}

// Create is part of [Disk].
func (OS) Create(path, model string) (File, error) { return asFile(osfile.CreateLike(path, model)) }

// Rename is part of [Disk].
func (OS) Rename(from, to string) error { return osfile.RenameDurably(from, to) }

// SyncNames is part of [Disk].
func (OS) SyncNames(path string) error { return osfile.SyncFolderOf(path) }

// Remove is part of [Disk].
func (OS) Remove(path string) error { return osfile.Remove(path) }

// Files is a filter's file, and the journals beside it.
type Files struct {
	Disk
	// Filter is its path, with any link followed.
	Filter string
}

// At returns the real files of the filter that path leads to.
func At(path string) Files {
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
	}
	return Files{OS{}, path}
}

// Current names the journal that takes new hashes.
func (f Files) Current() string { return f.Filter + ".journal" }

// Old names the journal that is being folded into the filter.
func (f Files) Old() string { return f.Filter + ".journal-old" }

// Exists is false only if the filter's file is known not to.
func (f Files) Exists() bool {
	file, err := f.Open(f.Filter)
	if err == nil {
		_ = file.Close() // it was not even read
	}
	return !errors.Is(err, fs.ErrNotExist)
}

// NamesFit reports whether the journals' names are within the usual limit of a file system.
func (f Files) NamesFit() bool { return len(filepath.Base(f.Old())) <= osfile.MaxName }

// Beside returns the name of a journal of the filter at path, or "" if it has none.
func Beside(path string) string {
	f := At(path)
	for _, name := range []string{f.Current(), f.Old()} {
		if _, err := os.Lstat(name); err == nil {
			return name
		}
	}
	return ""
}

// Replace puts a new file at path, which is the filter's or a journal's: whole, or not at all. The caller holds the filter's lock.
func (f Files) Replace(path string, write func(io.Writer) error) error {
	temp := osfile.LockedTemp(f.Filter)
	file, err := f.Create(temp, f.Filter)
	if err == nil {
		err = write(file)
		if err == nil {
			err = file.Sync()
		}
		err = cmp.Or(err, file.Close())
	}
	if err == nil {
		err = f.Rename(temp, path)
	}
	if err != nil {
		_ = f.Remove(temp) // if it stays, the next holder of the lock removes it
		return &fs.PathError{Op: "write", Path: path, Err: errs.WithoutPath(err)}
	}
	return nil
}

// Drop removes a journal, if it exists.
func (f Files) Drop(path string) error {
	if err := f.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
