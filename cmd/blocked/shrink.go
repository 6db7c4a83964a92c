package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked"
)

func newShrinkCommand() *cobra.Command {
	var (
		output  string
		divisor uint64
	)
	cmd := &cobra.Command{
		Use:   "shrink FILTER -o OUT",
		Short: "Shrink a filter that holds far fewer keys than it was made for",
		Long: "Shrink a filter that holds far fewer keys than it was made for. It keeps every key\n" +
			"and the target rate; a result that would miss the rate is an error.",
		Example: "  blocked shrink roomy.blk -o small.blk\n  blocked shrink roomy.blk --by 4 -o small.blk",
		Args:    cobra.MatchAll(needsFilter, cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkOutput(output); err != nil {
				return err
			}
			ctx, stop := interruptible(cmd)
			defer stop()
			f, large, err := openBlocked(args[0])
			if err != nil {
				return err
			}
			var small *blocked.Filter
			damage := f.read(func() {
				if !cmd.Flags().Changed("by") {
					divisor = largestDivisor(large)
				}
				small, err = large.Shrink(divisor)
			})
			f.close() // the output may replace it
			if err := cmp.Or(damage, err); err != nil {
				return err
			}
			if divisor == 1 {
				warn(cmd, f.path+" is as large as before")
			}
			return saveDerived(ctx, cmd, output, small, "choose a smaller --by, or leave it out")
		},
	}
	addOutputFlag(cmd, &output)
	cmd.Flags().Uint64Var(&divisor, "by", 0, "divide the size by `N`, which must divide the block count (default: the most that keeps the rate)")
	return cmd
}

// largestDivisor returns the most that f can shrink by, and keep its rate.
func largestDivisor(f *blocked.Mapped) uint64 {
	plan, count := f.Plan(), f.Stats().Count
	count += count/100 + 1 // it is an estimate
	blocks, best := plan.Blocks, uint64(1)
	for d := uint64(1); d*d <= blocks; d++ {
		for _, divisor := range []uint64{d, blocks / d} {
			plan.Blocks = blocks / divisor
			if blocks%d == 0 && divisor > best && plan.RateAt(count) <= plan.TargetRate {
				best = divisor
			}
		}
	}
	return best
}
