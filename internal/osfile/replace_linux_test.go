package osfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// need skips a test whose setting this user or file system cannot make.
func need(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Skipf("cannot be set up here: %v", err)
	}
}

// sharedACL is user::rw-, user:4242:rw-, group::---, mask::rw-, other::---.
func sharedACL() []byte {
	const noID = 1<<32 - 1
	acl := binary.LittleEndian.AppendUint32(nil, 2)
	for _, e := range [][3]uint64{{1, 6, noID}, {2, 6, 4242}, {4, 0, noID}, {16, 6, noID}, {32, 0, noID}} {
		acl = binary.LittleEndian.AppendUint64(acl, e[0]|e[1]<<16|e[2]<<32)
	}
	return acl
}

func wantAttribute(t *testing.T, path, name string, want []byte) {
	t.Helper()
	got := make([]byte, 256)
	if n, _ := unix.Getxattr(path, name, got); !bytes.Equal(got[:max(n, 0)], want) {
		t.Errorf("%s is %x, want %x", name, got[:max(n, 0)], want)
	}
}

func TestWriteAtomicNeverWidensAccess(t *testing.T) {
	t.Run("ACL and attributes", func(t *testing.T) {
		path := newFile(t, "old")
		need(t, errors.Join(unix.Setxattr(path, posixACL, sharedACL(), 0), unix.Setxattr(path, "user.note", []byte("x"), 0)))
		must(t, WriteAtomic(path, text("new")))
		wantAttribute(t, path, posixACL, sharedACL())
		wantAttribute(t, path, "user.note", []byte("x"))
		wantMode(t, path, fs.ModePerm, 0o660)
	})
	t.Run("ACL cannot be set", func(t *testing.T) {
		path := newFile(t, "old")
		need(t, unix.Setxattr(path, posixACL, sharedACL(), 0))
		defer func() { setAttribute = unix.Fsetxattr }()
		setAttribute = func(fd int, _ string, _ []byte, _ int) error {
			var stat unix.Stat_t
			if err := unix.Fstat(fd, &stat); err != nil || stat.Mode&0o077 != 0 {
				t.Errorf("the temporary file has mode %o, %v", stat.Mode, err)
			}
			return unix.ENOSPC
		}
		must(t, WriteAtomic(path, text("new")))
		wantMode(t, path, fs.ModePerm, 0o600)
	})
	t.Run("default ACL", func(t *testing.T) {
		path := newFile(t, "old")
		must(t, os.Chmod(path, 0o640))
		need(t, unix.Setxattr(filepath.Dir(path), "system.posix_acl_default", sharedACL(), 0))
		must(t, WriteAtomic(path, text("new")))
		wantAttribute(t, path, posixACL, nil)
		wantMode(t, path, fs.ModePerm, 0o640)
	})
	t.Run("owner and group are lost", func(t *testing.T) {
		for old, want := range map[fs.FileMode]fs.FileMode{0o664: 0o644, 0o604: 0o600, 0o466: 0o444} {
			inFolder(t, 0o777)
			must(t, os.Chmod("file", old))
			need(t, os.Chown("file", 4242, 4242))
			asStranger(t, func() { must(t, WriteAtomic("file", text("new"))) })
			wantMode(t, "file", fs.ModePerm, want)
		}
	})
}

// inFolder moves to a new folder that holds "file".
func inFolder(t *testing.T, mode fs.FileMode) {
	t.Chdir(filepath.Dir(newFile(t, "old")))
	must(t, os.Chmod(".", mode))
}

func asStranger(t *testing.T, f func()) {
	need(t, unix.Setresuid(-1, 4243, -1))
	defer func() { must(t, unix.Setresuid(-1, 0, -1)) }()
	f()
}

func wantEarlyError(t *testing.T, path string, want error) {
	t.Helper()
	err := WriteAtomic(path, func(io.Writer) error { return errors.New("the work was started") })
	if !errors.Is(err, want) {
		t.Errorf("%.40q: got %v, want %v", path, err, want)
	}
}

func TestWriteAtomicFailsBeforeTheWork(t *testing.T) {
	t.Run("names", func(t *testing.T) {
		inFolder(t, 0o700)
		for path, want := range map[string]error{"": unix.ENOENT, "new/": unix.ENOENT, "file/": unix.ENOTDIR, strings.Repeat("n", 256): unix.ENAMETOOLONG} {
			wantEarlyError(t, path, want)
		}
	})
	for name, mode := range map[string]fs.FileMode{"unreadable folder": 0o733, "sticky folder": 0o777 | fs.ModeSticky} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, mode)
			asStranger(t, func() { wantEarlyError(t, "file", fs.ErrPermission) })
		})
	}
	const immutable, appendOnly = 0x10, 0x20
	for path, flag := range map[string]uint32{"file": immutable, ".": appendOnly} {
		t.Run("locked "+path, func(t *testing.T) {
			inFolder(t, 0o700)
			f, err := os.Open(path)
			must(t, err)
			defer f.Close()
			flags, err := unix.IoctlGetUint32(int(f.Fd()), unix.FS_IOC_GETFLAGS)
			need(t, err)
			need(t, unix.IoctlSetPointerInt(int(f.Fd()), unix.FS_IOC_SETFLAGS, int(flags|flag)))
			defer func() { must(t, unix.IoctlSetPointerInt(int(f.Fd()), unix.FS_IOC_SETFLAGS, int(flags))) }()
			wantEarlyError(t, "file", unix.EPERM)
			wantOnly(t, "file", "old")
		})
	}
	t.Run("mounted file", func(t *testing.T) {
		path := newFile(t, "old")
		need(t, unix.Mount(newFile(t, "other"), path, "", unix.MS_BIND, ""))
		defer func() { must(t, unix.Unmount(path, 0)) }()
		wantEarlyError(t, path, unix.EBUSY)
	})
}

func TestWriteAtomicLeavesProtectedLinks(t *testing.T) {
	// The second is a link that appears just after the kernel has looked.
	for name, answer := range map[string]error{"refused": unix.EACCES, "planted late": unix.ENOENT} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, 0o777|fs.ModeSticky)
			must(t, os.Symlink("file", "link"))
			if errors.Is(answer, unix.ENOENT) {
				need(t, os.Lchown("link", 4242, 4242))
			}
			defer func() { statByKernel = os.Stat }()
			statByKernel = func(string) (fs.FileInfo, error) { return nil, answer }
			wantEarlyError(t, "link", fs.ErrPermission)
		})
	}
}

func TestWriteAtomicLeavesStreams(t *testing.T) {
	for content, flag := range map[string]int{"": os.O_APPEND, "log": 0} {
		path := newFile(t, content)
		f, err := os.OpenFile(path, os.O_WRONLY|flag, 0)
		must(t, err)
		descriptor := fmt.Sprint("/proc/self/fd/", f.Fd())
		wantEarlyError(t, descriptor, errStream)
		stderr := os.Stderr
		os.Stderr = f
		wantEarlyError(t, path, errStream)
		os.Stderr = stderr
		must(t, f.Close())
	}
	f, err := os.OpenFile(newFile(t, ""), os.O_WRONLY, 0)
	must(t, err)
	defer f.Close()
	descriptor := fmt.Sprint("/proc/self/fd/", f.Fd())
	must(t, WriteAtomic(descriptor, text("new")))
	wantEarlyError(t, descriptor, errLink) // it now leads to the deleted file
	wantOnly(t, f.Name(), "new")
}
