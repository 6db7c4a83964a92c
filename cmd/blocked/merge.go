package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/build"
	"github.com/blocked/blocked/internal/mem"
)

func newMergeCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "merge FILTER... -o OUT",
		Short: "Merge filters into one that has the keys of all",
		Long: "Merge filters into one that has the keys of all. Build each of them, anywhere, with\n" +
			"the total --capacity and the same --fp-rate. A result past its capacity is an error.",
		Example: `  blocked build part1.txt --capacity 500M -o shard1.blk
  blocked build part2.txt --capacity 500M -o shard2.blk
  blocked merge shard1.blk shard2.blk -o all.blk`,
		Args: needsFilter,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := checkOutput(output); err != nil {
				return err
			}
			ctx, stop := interruptible(cmd)
			defer stop()
			merged, warnings, err := build.Merge(ctx, paths)
			if err != nil {
				return err
			}
			warn(cmd, warnings...)
			return saveDerived(ctx, cmd, output, merged, "build the shards with the total --capacity")
		},
	}
	addOutputFlag(cmd, &output)
	return cmd
}

// saveDerived saves a filter that was made from others, unless it is too full to keep its rate.
func saveDerived(ctx context.Context, cmd *cobra.Command, path string, filter *blocked.Filter, remedy string) error {
	s := filter.Stats()
	if build.MissesItsRate(s) {
		return fmt.Errorf("the result would hold about %d keys, past its capacity of %d, at a rate of %.3g for a target of %g; %s",
			s.Count, s.Capacity, s.Rate, s.TargetRate, remedy)
	}
	if err := save(ctx, path, filter); err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "wrote %s: %s, about %d keys, a rate of %.3g for a target of %g\n",
		printable(path), mem.Size(s.Bytes), s.Count, s.Rate, s.TargetRate)
	return nil
}
