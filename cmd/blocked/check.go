package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/keylist"
)

// errAnswered stops the reading once --quiet has its answer.
var errAnswered = errors.New("a line was selected")

type checkFlags struct {
	invert, count, quiet bool
}

func newCheckCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check FILTER [FILE...]",
		Short: "Print the lines whose keys are probably in a filter",
		Long: "Print the lines whose keys are probably in a filter. The exit status is 0 if\n" +
			"a line was selected, 1 if none was, and 2 after an error. The filter is mapped,\n" +
			"not read whole: use info to verify its checksum.\n\n" + inputsHelp,
		Args: needsFilter,
		RunE: flags.check,
	}
	cmd.Flags().BoolVarP(&flags.invert, "invert-match", "v", false, "select the keys that are certainly absent")
	cmd.Flags().BoolVarP(&flags.count, "count", "c", false, "print only how many lines were selected, in all")
	cmd.Flags().BoolVarP(&flags.quiet, "quiet", "q", false, "print nothing, and stop at the first selected line")
	return cmd
}

func (c *checkFlags) check(cmd *cobra.Command, args []string) error {
	filter, err := blocked.Open(args[0])
	if err != nil {
		return err
	}
	defer filter.Close()

	var (
		selected uint64
		found    []bool
		text     []byte
	)
	err = newInputs(args[1:], cmd.InOrStdin()).each(func(batch keylist.Batch) error {
		found = slices.Grow(found[:0], len(batch.Keys))[:len(batch.Keys)]
		n := filter.ContainsBatch(batch.Keys, found)
		if c.invert {
			n = len(batch.Keys) - n
		}
		selected += uint64(n)
		if n > 0 && c.quiet {
			return errAnswered
		}
		if n == 0 || c.count {
			return nil
		}
		text = c.appendSelected(text[:0], batch.Lines, found)
		_, err := cmd.OutOrStdout().Write(text)
		return err
	})
	if err != nil && !errors.Is(err, errAnswered) {
		return err
	}
	if c.count && !c.quiet {
		if _, err := fmt.Fprintln(cmd.OutOrStdout(), selected); err != nil {
			return err
		}
	}
	if selected == 0 {
		return errNoMatch
	}
	return nil
}

func (c *checkFlags) appendSelected(text []byte, lines [][]byte, found []bool) []byte {
	for i, line := range lines {
		if found[i] == c.invert {
			continue
		}
		text = append(text, line...)
		// An unended last line must not run into the next file's first.
		if line[len(line)-1] != '\n' {
			text = append(text, '\n')
		}
	}
	return text
}
