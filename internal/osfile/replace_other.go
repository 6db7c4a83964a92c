//go:build !unix

package osfile

import (
	"io/fs"
	"os"
)

// inherit keeps a file read-only. Its other access rights come from its folder.
func inherit(f *os.File, _ string, old fs.FileInfo) { _ = f.Chmod(old.Mode().Perm()) }

func checkReplaceable(string, fs.FileInfo) error { return nil }

func isStrangers(string, fs.FileInfo) bool { return false }

func appends(*os.File) bool { return false }
