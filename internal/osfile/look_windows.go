package osfile

import (
	"os"

	"golang.org/x/sys/windows"
)

// OpenShared opens a file for reading, in a way that lets others remove it meanwhile.
func OpenShared(path string) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, windows.GENERIC_READ, share, nil, windows.OPEN_EXISTING, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if err != nil {
		return os.Open(path) // which also takes long paths, and names the file in its error
	}
	return os.NewFile(uintptr(handle), path), nil
}

// ChangeTime returns 0, for unknown.
func ChangeTime(string) int64 { return 0 }
