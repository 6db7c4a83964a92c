package saved

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/blocked/blocked/internal/container"
)

var errHeld = errors.New("the lock is held")

// Lock is the right to rewrite a filter file.
type Lock struct {
	// Release gives it up.
	Release func()
	path    string
	locked  fs.FileInfo
}

// Acquire waits until no other process has the lock of the file at path. If it has to wait, it first calls waiting.
func Acquire(ctx context.Context, path string, waiting func()) (*Lock, error) {
	for first := true; ; first = false {
		l, err := tryAcquire(path)
		if !errors.Is(err, errHeld) {
			return l, err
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

func tryAcquire(path string) (*Lock, error) {
	file, err := container.OpenRegular(path)
	if err != nil {
		return nil, err
	}
	l := &Lock{path: path, Release: func() { _ = file.Close() }}
	l.locked, err = file.Stat()
	if err == nil {
		err = lockOpenFile(file)
	}
	if err != nil {
		l.Release()
	}
	if errors.Is(err, errors.ErrUnsupported) {
		l.Release, err = lockBeside(path)
	}
	if err != nil {
		return nil, err
	}
	if l.Unchanged() != nil { // the last holder has put a new file in its place
		l.Release()
		return nil, errHeld
	}
	return l, nil
}

// lockBeside serves where the system has no locks. Its file can outlive a process that was killed, so nobody waits for it.
func lockBeside(path string) (release func(), err error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	name := path + ".lock"
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("another add is changing %s; if none is running, remove %s", path, name)
	} else if err != nil {
		return nil, err
	}
	_ = file.Close() // it is empty
	return func() { _ = os.Remove(name) }, nil
}

// Unchanged returns an error if a program that takes no lock has written or replaced the file.
func (l *Lock) Unchanged() error {
	now, err := os.Stat(l.path)
	if err != nil || !os.SameFile(now, l.locked) || now.Size() != l.locked.Size() || !now.ModTime().Equal(l.locked.ModTime()) {
		return errors.New("another program has changed the file meanwhile, so no key was added; try again")
	}
	return nil
}
