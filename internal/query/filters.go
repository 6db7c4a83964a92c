package query

import (
	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/keytext"
	"github.com/blocked/blocked/internal/saved"
)

// Filters is one or more filters with the same key format. A key matches if any of them may contain it.
type Filters []*saved.Filter

// OpenFilters opens the files.
func OpenFilters(paths []string, secret blocked.Option, verify bool) (fs Filters, err error) {
	for _, path := range paths {
		f, err := saved.Open(path, secret)
		if err == nil {
			fs = append(fs, f)
			err = fs[0].SameFormat(&f.File)
		}
		if err == nil && verify {
			err = f.Verify()
		}
		if err != nil {
			fs.Close()
			return nil, err
		}
	}
	return fs, nil
}

// Close releases the filters.
func (fs Filters) Close() {
	for _, f := range fs {
		_ = f.Close() // it was only read
	}
}

// format is that of all the filters together.
func (fs Filters) format() keytext.Format {
	format := fs[0].Format
	for _, f := range fs[1:] {
		format = format.Join(f.Format)
	}
	return format
}

// containsBatch sets found to whether any of the filters may contain each key. spare is as long as found.
func (fs Filters) containsBatch(keys [][]byte, found, spare []bool) error {
	for i, f := range fs {
		into := found
		if i > 0 {
			into = spare
		}
		err := f.Use(func() error {
			f.ContainsBatch(keys, into)
			return nil
		})
		if err != nil {
			return err
		}
		for j := 0; i > 0 && j < len(keys); j++ {
			found[j] = found[j] || spare[j]
		}
	}
	return nil
}
