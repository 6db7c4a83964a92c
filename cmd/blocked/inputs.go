package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/blocked/blocked/internal/keylist"
)

const (
	stdinPath = "-"

	inputsHelp = `Each line is one key, of up to 16 MiB, and ends with LF or CRLF.
Empty lines are skipped. No FILE, or -, means standard input.`
)

// inputs are the key lists that a command reads.
type inputs struct {
	paths []string
	stdin io.Reader
	empty uint64 // lines skipped so far
}

func newInputs(paths []string, stdin io.Reader) *inputs {
	if len(paths) == 0 {
		paths = []string{stdinPath}
	}
	return &inputs{paths: paths, stdin: stdin}
}

// each passes every key to visit, in order, and stops at the first error.
func (in *inputs) each(visit func(keylist.Batch) error) error {
	for _, path := range in.paths {
		if err := in.read(path, visit); err != nil {
			return err
		}
	}
	return nil
}

func (in *inputs) read(path string, visit func(keylist.Batch) error) error {
	source, name := in.stdin, "standard input"
	if path != stdinPath {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		source, name = file, path
	}
	reader := keylist.NewReader(source, name)
	for {
		batch, err := reader.Next()
		if errors.Is(err, io.EOF) {
			in.empty += reader.Empty()
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(batch); err != nil {
			return err
		}
	}
}

// refuseAsOutput fails if output is one of the inputs, under any name.
// A file that cannot be examined is left for its reader or writer to report.
func (in *inputs) refuseAsOutput(output string) error {
	if target, err := os.Stat(output); err == nil {
		for _, path := range in.paths {
			if source, err := in.stat(path); err == nil && os.SameFile(source, target) {
				return fmt.Errorf("the output %s is also an input", output)
			}
		}
	}
	return nil
}

func (in *inputs) stat(path string) (fs.FileInfo, error) {
	if path != stdinPath {
		return os.Stat(path)
	}
	if file, ok := in.stdin.(*os.File); ok {
		return file.Stat()
	}
	return nil, errors.ErrUnsupported
}
