// Command blocked builds filters from lists of keys, and checks keys against them.
// docs/command.md is its manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked"
)

// The exit statuses are those of grep.
const (
	exitOK      = 0
	exitNoMatch = 1
	exitError   = 2
)

// errNoMatch ends a command silently with exitNoMatch.
var errNoMatch = errors.New("no line was selected")

// version is set by the linker in a release archive.
var version string

func main() {
	// The heap is a filter and a few buffers, all free of pointers. Collecting is cheap,
	// and by default garbage could grow as large as the filter.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(20)
	}
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func commands() []*cobra.Command {
	return []*cobra.Command{
		newBuildCommand(), newCheckCommand(), newAddCommand(), newInfoCommand(), newVerifyCommand(),
		newMergeCommand(), newShrinkCommand(), newPlanCommand(), newDedupCommand(),
	}
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "blocked",
		Short: "Build Bloom filters from lists of keys, and check keys against them",
		Example: `  blocked build domains.txt -o domains.blk
  blocked check domains.blk --key ads.example
  blocked info domains.blk`,
		Version:       fmt.Sprintf("%s (%s kernel)", buildVersion(), blocked.Kernel()),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(commands()...)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	// Cobra checks the arguments only of a command that can run, and would take an unknown shell for a call for help.
	root.InitDefaultCompletionCmd(args...)
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	// Cobra's suggestions span lines, which an error's escaping would spoil.
	root.DisableSuggestions = true

	switch err := root.ExecuteContext(context.Background()); {
	case err == nil:
		return exitOK
	case errors.Is(err, errNoMatch):
		return exitNoMatch
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(stderr, "blocked: interrupted")
	default:
		fmt.Fprintln(stderr, "blocked:", printable(err.Error()))
	}
	return exitError
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// needsFilter checks the arguments of a command whose first one is a filter.
func needsFilter(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("no filter was named; usage: %s", cmd.UseLine())
	}
	return nil
}
