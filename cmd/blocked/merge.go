package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/build"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/saved"
)

func newMergeCommand() *cobra.Command {
	var (
		output    string
		intersect bool
	)
	cmd := &cobra.Command{
		Use:   "merge FILTER... -o OUT",
		Short: "Merge filters into one that has the keys of all",
		Long: "Merge filters into one that has the keys of all. Build each of them, anywhere, with\n" +
			"the total --capacity and the same --fp-rate. A result past its capacity is an error.",
		Example: `  blocked build part1.txt --capacity 500M -o shard1.blk
  blocked build part2.txt --capacity 500M -o shard2.blk
  blocked merge shard1.blk shard2.blk -o all.blk
  blocked merge all.blk update.blk.zst -o all.blk
  blocked merge --intersect monday.blk tuesday.blk -o both.blk`,
		Args: needsFilter,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := checkOutput(output); err != nil {
				return err
			}
			ctx, stop := interruptible(cmd)
			defer stop()
			merged, warnings, err := build.Merge(ctx, paths, intersect)
			if err != nil {
				return err
			}
			warn(cmd, warnings...)
			d := derived{merged, paths, "about", "build the shards with the total --capacity"}
			if intersect {
				// Bits that different keys set in each filter stay, and count as keys.
				d.about, d.remedy = "bits for about", "build each filter with a --capacity that holds its own keys"
			}
			return d.save(ctx, cmd, output)
		},
	}
	addOutputFlag(cmd, &output)
	cmd.Flags().BoolVar(&intersect, "intersect", false, "keep only the keys that are in every filter")
	return cmd
}

// derived is a filter that was made from others.
type derived struct {
	filter *blocked.Filter
	from   []string
	// about qualifies its count of keys, and remedy says what to do if it is too full.
	about, remedy string
}

// save saves it, unless it is too full to keep its rate.
func (d derived) save(ctx context.Context, cmd *cobra.Command, path string) error {
	s := d.filter.Stats()
	if build.MissesItsRate(s) {
		return fmt.Errorf("the result would hold %s %d keys, past its capacity of %d, at a rate of %.3g for a target of %g; %s",
			d.about, s.Count, s.Capacity, s.Rate, s.TargetRate, d.remedy)
	}
	var content io.WriterTo = d.filter
	if old, err := os.Stat(path); err == nil && slices.ContainsFunc(d.from, func(input string) bool { return isAt(old, input) }) {
		content = saved.CompressionOf(path).Repack(content)
	}
	if err := save(ctx, path, content); err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "wrote %s: %s, %s %d keys, a rate of %.3g for a target of %g\n",
		printable(path), mem.Size(s.Bytes), d.about, s.Count, s.Rate, s.TargetRate)
	return nil
}
