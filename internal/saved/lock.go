package saved

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/blocked/blocked/anyfilter"
	"github.com/blocked/blocked/durable"
	"github.com/blocked/blocked/internal/journal"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/internal/osfile"
)

// Lock is the right to rewrite a filter file.
type Lock struct {
	// Release gives it up.
	Release func()
	path    string
	locked  fs.FileInfo
}

// Acquire waits until no other process has the lock of the filter at path. If it has to wait, it first calls waiting.
// It folds any journal that a killed writer has left, so that the file has all its keys.
func Acquire(ctx context.Context, path string, waiting func()) (*Lock, error) {
	release, err := osfile.Lock(ctx, path, waiting)
	if err != nil {
		return nil, err
	}
	l := &Lock{Release: release, path: path}
	err = foldJournal(path)
	if err == nil {
		l.locked, err = os.Stat(path)
	}
	if err != nil {
		release()
		return nil, err
	}
	return l, nil
}

func foldJournal(path string) error {
	if journal.Beside(path) == "" {
		return nil
	}
	info, err := Peek(path)
	if err != nil {
		return err
	}
	open := durable.Open
	if info.Kind == "scalable" {
		open = durable.OpenScalable
	}
	f, err := open(path, info.Capacity, info.TargetRate, anyfilter.WithoutSecret(), option.New(option.Locked, nil))
	if err != nil {
		return err
	}
	return f.Close()
}

// RefuseJournal returns an error if the filter at path has a journal, for work that would lose its keys.
func RefuseJournal(path string) error {
	if name := journal.Beside(path); name != "" {
		return fmt.Errorf("%s has keys in the journal %s; let the program that writes it end, or run that again if it was killed; to give up those keys, remove the journal", path, name)
	}
	return nil
}

// Unchanged returns an error if a program that takes no lock has written or replaced the file.
func (l *Lock) Unchanged() error {
	now, err := os.Stat(l.path)
	if err != nil || !os.SameFile(now, l.locked) || now.Size() != l.locked.Size() || !now.ModTime().Equal(l.locked.ModTime()) {
		return errors.New("another program has changed the file meanwhile, so no key was added; try again")
	}
	return nil
}
