package tally

import (
	"cmp"
	"fmt"
	"os"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/mem"
)

// TempFile holds hashes on disk. It is made when it is first needed.
type TempFile struct {
	// Dir is where the file goes. Empty means the system's folder for such files.
	Dir string

	file   *os.File
	length int64 // in hashes
}

// CheckDir finds out early whether a temporary file can be made in dir.
func CheckDir(dir string) error {
	t := TempFile{Dir: dir}
	defer t.close()
	return t.open()
}

func (t *TempFile) open() (err error) {
	if t.file != nil {
		return nil
	}
	t.file, err = os.CreateTemp(t.Dir, ".blocked-*.tmp")
	if err != nil {
		return t.explain(err)
	}
	// Without a name, the file goes even if the process is killed. Windows refuses; close tries again.
	_ = os.Remove(t.file.Name())
	return nil
}

func (t *TempFile) append(hashes []uint64) error {
	if err := t.open(); err != nil {
		return err
	}
	if _, err := t.file.WriteAt(mem.Bytes(hashes), 8*t.length); err != nil {
		return t.explain(err)
	}
	t.length += int64(len(hashes))
	return nil
}

// read fills buf with the hashes from the index from. Goroutines may call it at once.
func (t *TempFile) read(buf []uint64, from int64) error {
	if _, err := t.file.ReadAt(mem.Bytes(buf), 8*from); err != nil {
		return t.explain(err)
	}
	return nil
}

func (t *TempFile) close() {
	if t.file != nil {
		_ = t.file.Close()
		_ = os.Remove(t.file.Name())
	}
	*t = TempFile{Dir: t.Dir}
}

func (t *TempFile) explain(err error) error {
	return fmt.Errorf("a temporary file in %s: %w", cmp.Or(t.Dir, os.TempDir()), errs.WithoutPath(err))
}
