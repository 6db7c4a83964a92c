package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked/internal/keylist"
)

// inputs is the lists that a command reads.
type inputs struct {
	sources  []keylist.Source
	files    []os.FileInfo // of each source; nil for a reader that is no file
	size     int64         // of all of them, or -1 if one is a pipe or a folder
	read     atomic.Int64
	warnings []string
}

// newInputs looks at each file now, so that a wrong name is not found only after hours.
func newInputs(paths []string, stdin io.Reader) (*inputs, error) {
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	in := new(inputs)
	for _, path := range paths {
		source, info, err := in.look(path, stdin)
		switch {
		case err != nil:
			return nil, err
		case info == nil || !info.Mode().IsRegular():
			in.size = -1
		case in.size >= 0:
			in.size += info.Size()
		}
		in.sources, in.files = append(in.sources, source), append(in.files, info)
	}
	return in, nil
}

func (in *inputs) look(path string, stdin io.Reader) (source keylist.Source, info os.FileInfo, err error) {
	if path == "-" {
		if file, ok := stdin.(*os.File); ok {
			info, err = file.Stat()
		}
		open := func(string) (io.ReadCloser, error) { return counted{io.NopCloser(stdin), &in.read}, nil }
		return keylist.Source{Name: "standard input", Open: open}, info, err
	}
	source = keylist.Source{Name: path, Open: func(name string) (io.ReadCloser, error) {
		file, err := os.Open(name)
		return counted{file, &in.read}, err
	}}
	info, err = os.Stat(path)
	if err != nil || !info.IsDir() {
		return source, info, err
	}
	var others []string
	source.Entries, others, err = keylist.RangeFolder(path)
	switch {
	case err == nil && len(source.Entries) == 0:
		err = fmt.Errorf("%s is a folder with no range files, whose names are five hex digits; name the lists in it", path)
	case len(others) > 0:
		in.warnings = append(in.warnings, fmt.Sprintf("%s: left out %d entries that are no range files, from %s on", path, len(others), others[0]))
	}
	return source, info, err
}

type counted struct {
	io.ReadCloser
	bytes *atomic.Int64
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.bytes.Add(int64(n))
	return n, err
}

// refuseAsOutput returns an error if path is one of the lists, under any name.
func (in *inputs) refuseAsOutput(path string) error {
	if output, err := os.Stat(path); err == nil {
		for i, file := range in.files {
			if file != nil && (os.SameFile(file, output) || keylist.RangePrefix(path) != "" && isAt(file, filepath.Dir(path))) {
				return fmt.Errorf("the output %s is also a list being read (%s)", path, in.sources[i].Name)
			}
		}
	}
	return nil
}

func warn(cmd *cobra.Command, warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "blocked: warning:", printable(warning))
	}
}
