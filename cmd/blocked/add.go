package main

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked/internal/build"
	"github.com/blocked/blocked/internal/keylist"
	"github.com/blocked/blocked/internal/osfile"
	"github.com/blocked/blocked/internal/saved"
	"github.com/blocked/blocked/internal/tally"
)

type addFlags struct {
	lists   listFlags
	secret  secretFile
	tempDir string
	json    bool
}

func newAddCommand() *cobra.Command {
	var a addFlags
	cmd := &cobra.Command{
		Use:   "add FILTER [FILE...]",
		Short: "Add keys to a filter",
		Long: "Add keys to a filter, in its own key format, and replace its file atomically. Past its\n" +
			"capacity that is an error, and the file stays as it was: leave room with build --capacity.\n\n" + inputsHelp,
		Example: `  blocked build hosts.txt --capacity 1M -o ads.blk
  blocked add ads.blk more-hosts.txt
  blocked add users.blk signups.csv --column email`,
		Args: needsFilter,
		RunE: a.run,
	}
	a.lists.add(cmd, "the filter's key format")
	a.lists.addMinCount(cmd)
	a.secret.addFlag(cmd)
	cmd.Flags().StringVar(&a.tempDir, "temp-dir", "", "keep the temporary file in `DIR` (default: beside the filter)")
	cmd.Flags().BoolVar(&a.json, "json", false, "print the summary as JSON, on standard output")
	return cmd
}

func (a *addFlags) run(cmd *cobra.Command, args []string) error {
	path := args[0]
	options, err := a.lists.parse()
	if err == nil && a.tempDir != "" {
		err = tally.CheckDir(a.tempDir)
	}
	if err != nil {
		return err
	}
	in, err := newInputs(args[1:], cmd.InOrStdin())
	if err != nil {
		return err
	}
	if _, err := saved.Peek(path); err != nil {
		return err
	}
	if err := cmp.Or(in.refuseAsOutput(path), checkOutputName(path), osfile.CheckWritable(path)); err != nil {
		return err
	}
	secret, err := a.secret.option()
	if err != nil {
		return err
	}

	ctx, stop := interruptible(cmd)
	defer stop()
	lock, err := saved.Acquire(ctx, path, func() { warn(cmd, waitingFor(path)) })
	if err != nil {
		return err
	}
	defer lock.Release()
	adder, err := build.NewAdder(path, lock, secret)
	if err == nil {
		options, err = adder.Options(options)
	}
	if err != nil {
		return err
	}
	line := startProgress(cmd.ErrOrStderr(), in.status)
	defer line.stop()
	lists, err := keylist.Open(ctx, in.sources, options)
	if err != nil {
		return err
	}
	defer lists.Close()
	added, err := adder.Run(ctx, lists, cmp.Or(a.tempDir, filepath.Dir(path)))
	if err != nil {
		return err
	}
	line.show(func() string { return "writing" })
	if err := osfile.WriteLocked(path, osfile.Until(ctx, adder)); err != nil {
		return err
	}
	line.stop()
	warn(cmd, in.warnings...)
	// The layout is the filter's own, so the summary has no choice of blocks to explain.
	summary := buildFlags{output: path, kind: added.Kind, blocksPerKey: added.Stats.BlocksPerKey, json: a.json}
	return summary.report(cmd, &added.Result, false)
}
