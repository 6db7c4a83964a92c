//go:build !unix || aix

package saved

import (
	"errors"
	"os"
)

// lockOpenFile takes no lock: Windows would not replace a file that is held open for one.
func lockOpenFile(*os.File) error { return errors.ErrUnsupported }
