package osfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/blocked/blocked/internal/errs"
)

// MaxName is the longest name, in bytes, that the usual file systems take.
const MaxName = 255

// hidden returns the name of a file that serves the one at target. No user's file is likely to have it.
func hidden(target, role string) string {
	dir, name := filepath.Split(target)
	if len(name) > MaxName-32 {
		name = fmt.Sprintf("%016x", xxh3.HashString(name))
	}
	return dir + "." + name + ".blocked-" + role
}

// LockedTemp returns the name of the temporary file that only the holder of target's lock uses.
// So the next holder knows what a killed one has left.
func LockedTemp(target string) string { return hidden(target, "temp") }

// TryLock takes the right to change the file at target, which is from [Target] and need not exist. The lock ends with its process.
// It is on a file of its own, since the target is replaced while it is held.
func TryLock(target string) (release func(), err error) {
	name := hidden(target, "lock")
	release, err = lockFile(name)
	if errors.Is(err, errors.ErrUnsupported) {
		release, err = lockByExisting(name)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "lock", Path: target, Err: errs.WithoutPath(err)}
	}
	_ = os.Remove(LockedTemp(target)) // mostly there is none; if it stays, creating it fails
	return release, nil
}

// lockByExisting serves where the system has no locks. Its file can outlive a process that was killed, so nobody waits for it.
func lockByExisting(name string) (release func(), err error) {
	name += "ed"
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("another program may be changing it; if none is running, remove %s", name)
	} else if err != nil {
		return nil, err
	}
	_ = file.Close() // it is empty
	return func() { _ = os.Remove(name) }, nil
}

// Lock is TryLock for the file that path leads to, but waits while another has the lock. If it has to wait, it first calls waiting.
func Lock(ctx context.Context, path string, waiting func()) (release func(), err error) {
	target, err := Target(path)
	if err != nil {
		return nil, err
	}
	for first := true; ; first = false {
		release, err := TryLock(target)
		if !errors.Is(err, errs.ErrLocked) {
			return release, err
		}
		if first {
			waiting()
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
}
