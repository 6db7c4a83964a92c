// Command blocked builds Bloom filters from lists of keys, and checks keys against them.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
)

// The exit statuses are those of grep.
const (
	exitOK      = 0
	exitNoMatch = 1
	exitError   = 2
)

// errNoMatch ends a command silently with exitNoMatch.
var errNoMatch = errors.New("no line was selected")

func main() {
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "blocked",
		Short:         "Build Bloom filters from lists of keys, and check keys against them",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newBuildCommand(), newCheckCommand(), newInfoCommand())
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	switch err := root.Execute(); {
	case err == nil:
		return exitOK
	case errors.Is(err, errNoMatch):
		return exitNoMatch
	default:
		fmt.Fprintln(stderr, "blocked:", printable(err.Error()))
		return exitError
	}
}

// needsFilter checks the arguments of a command whose first one is a filter.
func needsFilter(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("no filter was named; usage: %s", cmd.UseLine())
	}
	return nil
}
