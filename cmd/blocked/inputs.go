package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked/internal/keylist"
)

const inputsHelp = `No FILE, or -, means standard input. Lists may be compressed with gzip or zstd, be
UTF-8, UTF-16 or raw bytes, and end their lines with LF, CRLF or CR. A line may
have up to 16 MiB. The formats are:

  lines     each line is a key, exactly
  domains   domain lists, hosts files and Adblock's ||name^ rules, in any letter case
  csv       one column of a table; choose it with --column
  hashes    hex digests, each with an optional :count; the key is the decoded digest`

// listFlags say how to read lists.
type listFlags struct {
	format, delimiter string
	options           keylist.Options
}

func (l *listFlags) add(cmd *cobra.Command, defaultFormat string) {
	flags := cmd.Flags()
	flags.StringVar(&l.format, "format", "", "read the lists as `F`: lines, domains, csv or hashes (default: "+defaultFormat+")")
	flags.StringVar(&l.options.Column, "column", "", "take the keys from column `C` of a table: its name, or its number from 1")
	flags.StringVar(&l.delimiter, "delimiter", "", "a table's cells are separated by `D`: one character, or tab (default: detect it)")
	flags.BoolVar(&l.options.NoHeader, "no-header", false, "the table has no header row; --column must be a number")
	flags.BoolVar(&l.options.Trim, "trim", false, "drop blanks round each line or cell")
	flags.BoolVar(&l.options.Comments, "skip-comments", false, "skip lines that start with #")
	completeWith(cmd, "format", "lines", "domains", "csv", "hashes")
}

// completeWith gives the shell the values of a flag.
func completeWith(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// parse returns the options for keylist. The format is Detect if no flag settles it.
func (l *listFlags) parse() (o keylist.Options, err error) {
	o = l.options
	if l.format != "" {
		o.Format, err = keylist.ParseFormat(l.format)
		if err != nil {
			return o, err
		}
	}
	switch d := l.delimiter; {
	case d == "tab", d == `\t`:
		o.Delimiter = '\t'
	case len(d) == 1 && !strings.ContainsAny(d, "\" \r\n\x00"):
		o.Delimiter = d[0]
	case d != "":
		return o, fmt.Errorf("--delimiter %q must be tab, or one ASCII character other than a quote or a blank", d)
	}
	if o.Column != "" || o.NoHeader || o.Delimiter != 0 {
		if o.Format != keylist.Detect && o.Format != keylist.CSV {
			return o, fmt.Errorf("--column, --delimiter and --no-header are for tables, not for --format %s", o.Format)
		}
		o.Format = keylist.CSV
	}
	return o, nil
}

// inputs is the lists that a command reads.
type inputs struct {
	sources []keylist.Source
	files   []os.FileInfo
	size    int64 // of all of them, or -1 if one is a pipe
	read    atomic.Int64
}

// newInputs looks at each file now, so that a wrong name is not found only after hours.
func newInputs(paths []string, stdin io.Reader) (*inputs, error) {
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	in := new(inputs)
	for _, path := range paths {
		name, open, stat := path, func() (io.ReadCloser, error) { return os.Open(path) }, func() (os.FileInfo, error) { return os.Stat(path) }
		if path == "-" {
			name, open = "standard input", func() (io.ReadCloser, error) { return io.NopCloser(stdin), nil }
			stat = func() (os.FileInfo, error) { return nil, nil }
			if file, ok := stdin.(*os.File); ok {
				stat = file.Stat
			}
		}
		info, err := stat()
		switch {
		case err != nil:
			return nil, err
		case info != nil && info.IsDir():
			return nil, fmt.Errorf("%s is a folder, not a list", name)
		case info == nil || !info.Mode().IsRegular():
			in.size = -1
		case in.size >= 0:
			in.size += info.Size()
		}
		in.files = append(in.files, info)
		in.sources = append(in.sources, keylist.Source{Name: name, Open: func() (io.ReadCloser, error) {
			file, err := open()
			return counted{file, &in.read}, err
		}})
	}
	return in, nil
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
			if file != nil && os.SameFile(file, output) {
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
