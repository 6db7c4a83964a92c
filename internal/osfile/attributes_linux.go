package osfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	posixACL     = "system.posix_acl_access"
	maxAttribute = 64 << 10 // Linux's limit for a value, and for the list of names
)

// setAttribute is replaced by tests.
var setAttribute = unix.Fsetxattr

// copyAttributes gives f the extended attributes of the file at path, but for those of its ACL, which it returns.
// known is false if one that may limit access was lost.
func copyAttributes(f *os.File, path string) (acl map[string][]byte, known bool) {
	buffer := make([]byte, maxAttribute)
	n, err := unix.Llistxattr(path, buffer)
	if err != nil {
		return nil, errors.Is(err, errors.ErrUnsupported)
	}
	acl, known = map[string][]byte{}, true
	for name := range strings.SplitSeq(string(buffer[:n]), "\x00") {
		switch name {
		case "", "security.capability", "security.ima", "security.evm": // these vouch for the old content
			continue
		}
		namespace, _, _ := strings.Cut(name, ".")
		size, err := unix.Lgetxattr(path, name, buffer)
		if err == nil && namespace == "system" {
			acl[name] = bytes.Clone(buffer[:size])
			continue
		}
		copied := err == nil && give(f, name, buffer[:size])
		known = known && (copied || namespace != "system" && namespace != "security")
	}
	return acl, known
}

// give reports whether f has the attribute in the end. A label that cannot be set is often right already.
func give(f *os.File, name string, value []byte) bool {
	if setAttribute(int(f.Fd()), name, value, 0) == nil {
		return true
	}
	has := make([]byte, len(value)+1)
	n, err := unix.Fgetxattr(int(f.Fd()), name, has)
	return err == nil && bytes.Equal(has[:n], value)
}

// setACL puts acl, which may be empty, in the place of the one that f took from its folder.
func setACL(f *os.File, acl map[string][]byte) bool {
	_, err := unix.Fgetxattr(int(f.Fd()), posixACL, nil)
	none := errors.Is(err, unix.ENODATA) || errors.Is(err, errors.ErrUnsupported)
	if !none && unix.Fremovexattr(int(f.Fd()), posixACL) != nil {
		return false
	}
	for name, value := range acl {
		if !give(f, name, value) {
			return false
		}
	}
	return true
}

// checkAttributes returns an error if the kernel is known to refuse a rename to path, in dir.
func checkAttributes(dir, path string) error {
	const locked = unix.STATX_ATTR_IMMUTABLE | unix.STATX_ATTR_APPEND
	switch file := attributes(path); {
	case attributes(dir)&locked != 0:
		return fmt.Errorf("%w: its folder is immutable or append-only", unix.EPERM)
	case file&locked != 0:
		return fmt.Errorf("%w: it is immutable or append-only", unix.EPERM)
	case file&unix.STATX_ATTR_MOUNT_ROOT != 0:
		return fmt.Errorf("%w: a mounted file cannot be replaced; mount its folder instead", unix.EBUSY)
	}
	return nil
}

func attributes(path string) uint64 {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, 0, &stat) != nil {
		return 0
	}
	return stat.Attributes
}

// overridesOwners reports whether this process may act as the owner of any file.
func overridesOwners() bool {
	var sets [2]unix.CapUserData
	if unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0]) != nil {
		return os.Geteuid() == 0
	}
	return sets[0].Effective&(1<<unix.CAP_FOWNER) != 0
}
