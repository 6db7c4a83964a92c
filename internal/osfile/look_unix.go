//go:build unix

package osfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// OpenShared opens a file for reading, in a way that lets others remove it meanwhile.
func OpenShared(path string) (*os.File, error) {
	// If a pipe has taken the file's place, a plain open would wait for a writer.
	return os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
}

// ChangeTime returns when the file was last written or altered, in nanoseconds, or 0 if that is unknown.
// Unlike the modification time, no program can set it.
func ChangeTime(path string) int64 {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return 0
	}
	return stat.Ctim.Nano()
}
