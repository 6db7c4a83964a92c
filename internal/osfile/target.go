package osfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

var (
	errNotRegular = errors.New("not a regular file")
	errStream     = errors.New("it is open as a stream that has content or appends, which replacing it would discard; name another file")
	errLink       = fmt.Errorf("%w: the link leads to a deleted file, or is another user's and leads to no file", fs.ErrPermission)
)

// statByKernel follows links under the system's own rules. Tests replace it.
var statByKernel = os.Stat

// Target returns the absolute path of the file that writing to path replaces, or why WriteAtomic would refuse to.
func Target(path string) (string, error) {
	target, old, err := findTarget(path)
	if err == nil {
		err = checkReplaceable(target, old)
	}
	if err != nil {
		return "", explain(path, err)
	}
	// The folder's links are followed first, since Abs would drop a ".." that comes after one.
	dir, name := filepath.Split(target)
	if !filepath.IsAbs(dir) && runtime.GOOS != "windows" {
		dir, err = fromWorkingDirectory(dir)
	}
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir + ".")
	}
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if errors.Is(err, fs.ErrPermission) { // a folder above the working directory is closed, so only the relative path works
		return target, nil
	}
	return filepath.Join(dir, name), explain(path, err)
}

func fromWorkingDirectory(dir string) (string, error) {
	working, err := os.Getwd()
	return working + string(filepath.Separator) + dir, err
}

// findTarget returns the file that writing to path replaces, which need not exist, and its details if it does.
func findTarget(path string) (string, fs.FileInfo, error) {
	reached, err := statByKernel(path)
	switch {
	case err != nil && (path == "" || !errors.Is(err, fs.ErrNotExist)):
		// This may be a refusal to follow a link, as by fs.protected_symlinks.
		return "", nil, err
	case err == nil && !reached.Mode().IsRegular():
		// Renaming over a device or a pipe would destroy it.
		return "", nil, errNotRegular
	case err == nil && isBusyStandardStream(reached):
		return "", nil, errStream
	}
	return followLinks(path, reached)
}

func isBusyStandardStream(file fs.FileInfo) bool {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(info, file) && (info.Size() > 0 || appends(stream)) {
			return true
		}
	}
	return false
}

// followLinks finds the name of the file that the kernel reached from path; reached is nil if there was none.
func followLinks(path string, reached fs.FileInfo) (string, fs.FileInfo, error) {
	const maxLinks = 40
	// A descriptor's link may give a stale name, and a stranger's may have appeared since the kernel looked.
	doubtful := false
	for range maxLinks {
		info, err := os.Lstat(path)
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return "", nil, err
		case err != nil || info.Mode()&fs.ModeSymlink == 0:
			if doubtful && !os.SameFile(info, reached) {
				return "", nil, errLink
			}
			if info != nil && !info.Mode().IsRegular() {
				return "", nil, errNotRegular
			}
			return path, info, nil
		}
		dir, name := filepath.Split(path)
		descriptor, appending := describeLink(dir, name)
		if descriptor && (appending || reached != nil && reached.Size() > 0) {
			return "", nil, errStream
		}
		doubtful = doubtful || descriptor || isStrangers(dir, info)
		path, err = os.Readlink(path)
		if err != nil {
			return "", nil, err
		}
		if !filepath.IsAbs(path) {
			// Not Join: it would drop "..", which is wrong after a linked folder.
			path = dir + path
		}
	}
	return "", nil, errors.New("too many levels of symbolic links")
}
