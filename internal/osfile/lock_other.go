//go:build (!unix && !windows) || aix

package osfile

import "errors"

func lockFile(string) (release func(), err error) { return nil, errors.ErrUnsupported }
