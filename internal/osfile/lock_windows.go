package osfile

import (
	"errors"

	"golang.org/x/sys/windows"

	"github.com/blocked/blocked/internal/errs"
)

// lockFile opens a file that nobody else may open, and that goes when its handle does.
func lockFile(name string) (release func(), err error) {
	wide, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return nil, err
	}
	var handle windows.Handle
	// A file that is about to go refuses access for a moment.
	err = retryOnWindows(func() (err error) {
		handle, err = windows.CreateFile(wide, windows.GENERIC_WRITE, 0, nil, windows.OPEN_ALWAYS, windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
		return err
	}, windows.ERROR_ACCESS_DENIED, windows.ERROR_DELETE_PENDING)
	if errors.Is(err, sharingViolation) {
		return nil, errs.ErrLocked
	} else if err != nil {
		return nil, err
	}
	return func() { _ = windows.CloseHandle(handle) }, nil
}
