package reload

import (
	"io/fs"
	"os"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/osfile"
)

// stamp tells one version of a file from the next. The zero stamp matches no file.
// cp -p and tar -x keep the size and time, and may keep the inode. The change time is too
// coarse to be enough, and the fingerprint misses a file that is mended in the middle.
type stamp struct {
	info        fs.FileInfo
	changed     int64
	fingerprint uint64
}

func stampOf(path string) (stamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}, err
	}
	s := stamp{info: info, changed: osfile.ChangeTime(path)}
	if !info.Mode().IsRegular() {
		return s, nil // reading a pipe would take its bytes from the opener
	}
	// If the file cannot be opened, the opener will say why.
	if f, err := osfile.OpenShared(path); err == nil {
		defer f.Close()
		s.fingerprint = container.Fingerprint(f, info.Size())
	}
	return s, nil
}

// isCurrent reports whether the file at path is still the one that s was taken of.
func (s stamp) isCurrent(path string) bool {
	now, err := stampOf(path)
	return err == nil && os.SameFile(now.info, s.info) && now.info.Size() == s.info.Size() &&
		now.info.ModTime().Equal(s.info.ModTime()) && now.changed == s.changed && now.fingerprint == s.fingerprint
}
