package keylist

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blocked/blocked/internal/keytext"
)

// Source is one list, or a folder of them.
type Source struct {
	Name string
	// Entries, if there are any, are the names of the lists in the folder Name.
	Entries []string
	// Open is given Name, or the path of an entry.
	Open func(name string) (io.ReadCloser, error)
}

// TextSource returns a list that is in memory.
func TextSource(name, text string) Source {
	return Source{Name: name, Open: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }}
}

// cursor yields the lists of some sources, one by one.
type cursor struct {
	sources []Source
	entry   int
}

func (c *cursor) next() (Source, bool) {
	if len(c.sources) == 0 {
		return Source{}, false
	}
	source := c.sources[0]
	if len(source.Entries) > 0 {
		source.Name = filepath.Join(source.Name, source.Entries[c.entry])
		c.entry++
	}
	if c.entry == len(source.Entries) {
		c.sources, c.entry = c.sources[1:], 0
	}
	return source, true
}

// RangePrefix returns the digits that a range file's name stands for, or "" if it is no such name.
func RangePrefix(path string) string {
	digits, _, _ := strings.Cut(filepath.Base(path), ".")
	if len(digits) != keytext.RangePrefixLen || strings.Trim(digits, "0123456789abcdefABCDEF") != "" {
		return ""
	}
	return digits
}

// RangeFolder returns the names of the range files in a folder, in order, and those of its other entries that are not hidden.
func RangeFolder(path string) (ranges, others []string, err error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer dir.Close()
	for {
		names, err := dir.Readdirnames(4096)
		if errors.Is(err, io.EOF) {
			slices.Sort(ranges)
			slices.Sort(others)
			return ranges, others, nil
		} else if err != nil {
			return nil, nil, err
		}
		for _, name := range names {
			if RangePrefix(name) != "" {
				ranges = append(ranges, name)
			} else if name[0] != '.' {
				others = append(others, name)
			}
		}
	}
}
