//go:build unix

package osfile

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

func owners(info fs.FileInfo) (user, group int) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(stat.Uid), int(stat.Gid)
	}
	return -1, -1
}

// checkReplaceable foresees why the final rename to path would fail. old is nil for a new file.
func checkReplaceable(path string, old fs.FileInfo) error {
	parent, _ := filepath.Split(path)
	dir, err := os.Open(parent + ".") // as the sync will
	if err != nil {
		return err
	}
	defer dir.Close()
	folder, err := dir.Stat()
	if err != nil {
		return err
	}
	if old != nil && folder.Mode()&fs.ModeSticky != 0 {
		fileOwner, _ := owners(old)
		folderOwner, _ := owners(folder)
		if me := os.Geteuid(); me != fileOwner && me != folderOwner && !overridesOwners() {
			return fmt.Errorf("%w: it is another user's file in a sticky folder", unix.EPERM)
		}
	}
	return checkAttributes(parent+".", path)
}

// isStrangers reports whether link is another user's, in a shared folder such as /tmp.
func isStrangers(dir string, link fs.FileInfo) bool {
	folder, err := os.Stat(dir + ".")
	if err != nil {
		return true
	}
	const shared = fs.ModeSticky | 0o002
	linkOwner, _ := owners(link)
	folderOwner, _ := owners(folder)
	return folder.Mode()&shared == shared && linkOwner != os.Geteuid() && linkOwner != folderOwner
}

func appends(f *os.File) bool {
	flags := 0
	// Not Fd, which may change the file's blocking mode.
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { flags, _ = unix.FcntlInt(fd, unix.F_GETFL, 0) })
	}
	return flags&unix.O_APPEND != 0
}

// inherit gives f, which only its owner can open so far, the owner, rights and attributes of old, the file at path.
// Where the caller's rights or the file system do not allow that, nobody gains access, at any step.
func inherit(f *os.File, path string, old fs.FileInfo) {
	acl, known := copyAttributes(f, path) // first, since it needs the right to write
	mode := old.Mode().Perm()
	_ = f.Chmod(mode & 0o700)
	user, group := owners(old)
	if f.Chown(user, group) != nil {
		_ = f.Chown(-1, group)
	}
	now, err := f.Stat()
	if err != nil || !known {
		return
	}
	newUser, newGroup := owners(now)
	narrowed := narrow(mode, newUser == user, newGroup == group)
	// With an ACL, the group's bits are only a mask, and an entry may deny what the bits grant.
	if len(acl) > 0 && (newGroup != group || narrowed != mode) || !setACL(f, acl) {
		return
	}
	// An ACL brings its mode along, and on NFS a further chmod could rewrite it.
	if now, err := f.Stat(); err == nil && now.Mode().Perm() != narrowed {
		_ = f.Chmod(narrowed)
	}
}

// narrow takes from mode what someone would gain who falls into another class under a new owner or group.
func narrow(mode fs.FileMode, sameUser, sameGroup bool) fs.FileMode {
	user, group, other := mode>>6, mode>>3&7, mode&7
	if !sameUser {
		group, other = group&user, other&user
	}
	if !sameGroup {
		group, other = group&other, group&other
	}
	return user<<6 | group<<3 | other
}
