//go:build !unix && !windows

package osfile

import "os"

// OpenShared opens a file for reading.
func OpenShared(path string) (*os.File, error) { return os.Open(path) }

// ChangeTime returns 0, for unknown.
func ChangeTime(string) int64 { return 0 }
