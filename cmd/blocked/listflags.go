package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked/internal/keylist"
)

var inputsHelp = `No FILE, or -, means standard input. A folder stands for its range files. Lists may be
compressed with gzip or zstd, be UTF-8, UTF-16 or raw bytes, and end their lines with
LF, CRLF or CR. A line may have up to 16 MiB. A --column or --field may hold domains or
digests too: say so with --format. The syntaxes, and the flags that choose them, are:
` + keylist.Help()

// listFlags say how to read lists.
type listFlags struct {
	format, delimiter string
	minCount          countValue
	options           keylist.Options
}

// addPlace adds the flags that say where the keys lie.
func (l *listFlags) addPlace(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&l.options.Column, "column", "", "take the keys from column `C` of a table: its name, or its number from 1")
	flags.StringVar(&l.delimiter, "delimiter", "", "a table's cells are separated by `D`: one character, tab, or space for any blanks (default: detect it)")
	flags.BoolVar(&l.options.NoHeader, "no-header", false, "the table has no header row; --column must be a number")
	flags.BoolVar(&l.options.NoQuotes, "no-quotes", false, "the table's quotes are plain text")
	flags.StringVar(&l.options.Field, "field", "", "take the keys from the field at `PATH` of JSON Lines, such as user.id")
	flags.BoolVarP(&l.options.Zero, "zero-terminated", "z", false, "lines end in a zero byte, and may hold line breaks")
}

// add adds those, and the flags that say what the keys are.
func (l *listFlags) add(cmd *cobra.Command, defaultFormat string) {
	l.addPlace(cmd)
	flags := cmd.Flags()
	flags.StringVar(&l.format, "format", "", "read the lists as `F`: "+strings.Join(keylist.FormatNames, ", ")+" (default: "+defaultFormat+")")
	flags.BoolVar(&l.options.Trim, "trim", false, "drop blanks round each key; a filter remembers that, and does so to queries")
	flags.BoolVar(&l.options.Comments, "skip-comments", false, "skip lines that start with #")
	completeWith(cmd, "format", keylist.FormatNames...)
}

// addMinCount is for the commands that put keys in a filter.
func (l *listFlags) addMinCount(cmd *cobra.Command) {
	cmd.Flags().Var(&l.minCount, "min-count", "skip the digests whose :count is below `N`")
}

// completeWith gives the shell the values of a flag.
func completeWith(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func (l *listFlags) parse() (keylist.Options, error) {
	o := l.options
	o.MinCount = uint64(l.minCount)
	switch d := l.delimiter; {
	case d == "tab", d == `\t`:
		o.Delimiter = '\t'
	case d == "space":
		o.Delimiter = ' '
	case len(d) == 1 && !strings.ContainsAny(d, "\"\r\n\x00"):
		o.Delimiter = d[0]
	case d != "":
		return o, fmt.Errorf("--delimiter %q must be tab, space, or one ASCII character other than a quote", d)
	}
	err := o.SetFormat(l.format)
	return o, err
}
