package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked/internal/dedup"
	"github.com/blocked/blocked/internal/keylist"
)

type dedupFlags struct {
	lists      listFlags
	secret     secretFile
	rate       rateValue
	window     durationValue
	maxMemory  sizeValue
	state      string
	ignoreCase bool
}

func newDedupCommand() *cobra.Command {
	d := dedupFlags{rate: 1e-6, maxMemory: 4 << 30}
	cmd := &cobra.Command{
		Use:   "dedup [FILE...]",
		Short: "Print each line the first time it is seen",
		Long: "Print each line the first time it is seen, in 5 to 10 bytes of memory for each.\n\n" +
			"IT DROPS SOME NEW LINES: each is taken for a repeat with a chance of up to --fp-rate,\n" +
			"one in a million by default. Where no line may be lost, use sort -u or awk.\n\n" +
			"No FILE, or -, means standard input. Files may be compressed with gzip or zstd. Lines\n" +
			"end in LF or CRLF, or in CR if there is no LF, and are compared without their ending.\n" +
			"With --column or --field, whole records are printed, and so is each that has no key.",
		Example: `  blocked dedup urls.txt
  blocked dedup --field user.id events.jsonl     # the first event of each user
  tail -f app.log | blocked dedup --window 10m   # print a line again after 10 quiet minutes
  blocked dedup --state seen.blk today.txt       # only the lines that no earlier run printed`,
		RunE: d.run,
	}
	flags := cmd.Flags()
	d.lists.addPlace(cmd)
	d.secret.addFlag(cmd)
	flags.Var(&d.rate, "fp-rate", "drop at most the share `P` of the new lines")
	flags.Var(&d.window, "window", "forget a line that is not seen for a `TIME`, such as 90s, 1h or 7d (at the latest, for 1.5 times that)")
	flags.Var(&d.maxMemory, "max-memory", "stop with an error rather than let the filter grow past `SIZE`, such as 500MB or 2GiB")
	flags.StringVar(&d.state, "state", "", "carry on from `FILE`, if it exists, and keep it up to date, so that even a killed run is remembered")
	flags.BoolVar(&d.ignoreCase, "ignore-case", false, "make A to Z equal to a to z")
	return cmd
}

func (d *dedupFlags) run(cmd *cobra.Command, paths []string) error {
	options, err := d.lists.parse()
	if err != nil {
		return err
	}
	options.Use = keylist.Records
	in, err := newInputs(paths, cmd.InOrStdin())
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if err := cmp.Or(refuseFeedback(out, in), refusePrintingTo(out, "the secret's file", string(d.secret))); err != nil {
		return err
	}
	if cmd.Flags().Changed("state") {
		if d.state == "" || d.state == "-" {
			return errors.New("--state must name a file")
		}
		if isAt(fileBehind(out), d.state) {
			return fmt.Errorf("%s is also the output, which saving it would discard", d.state)
		}
		if err := cmp.Or(in.refuseAsOutput(d.state), d.secret.refuseAsOutput(d.state), checkOutputName(d.state)); err != nil {
			return err
		}
		// By default a closed pipe ends the process, before it can save.
		signal.Ignore(syscall.Signal(13)) // SIGPIPE, which not every platform names
	}
	secret, err := d.secret.option()
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	seen, err := dedup.Open(ctx, dedup.Config{
		State: d.state, Rate: float64(d.rate), RateGiven: cmd.Flags().Changed("fp-rate"), Window: time.Duration(d.window),
		MaxBytes: uint64(d.maxMemory), Secret: secret, IgnoreCase: d.ignoreCase, Waiting: func() { warn(cmd, waitingFor(d.state)) },
	})
	if err != nil {
		return err
	}
	err = printNew(ctx, cmd, in, options, seen)
	// A second interrupt gives up the save. What was kept until then stays.
	saving, stopSaving := interruptible(cmd)
	defer stopSaving()
	if saveErr := seen.Close(saving); saveErr != nil {
		if !errors.Is(err, saveErr) {
			saveErr = errors.Join(saveErr, err)
		}
		return fmt.Errorf("the state was not saved, so the next run may repeat some of this one's lines: %s", saveErr.Error())
	}
	return err
}

func printNew(ctx context.Context, cmd *cobra.Command, in *inputs, options keylist.Options, seen *dedup.Seen) error {
	lists, err := keylist.Open(ctx, in.sources, options)
	if err != nil {
		return err
	}
	defer lists.Close()
	read, err := dedup.Run(ctx, lists, seen, cmd.OutOrStdout())
	warn(cmd, append(in.warnings, read.Warnings...)...)
	if skips := read.DescribeSkips(false); skips != "" {
		warn(cmd, "printed with no check for repeats: "+skips)
	}
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}
