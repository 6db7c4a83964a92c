package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked/internal/build"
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
			if cmd.Flags().Changed("by") && divisor == 0 {
				return errors.New("--by 0 does not divide the block count")
			}
			small, by, err := build.Shrink(args[0], divisor)
			if err != nil {
				return err
			}
			if by == 1 {
				warn(cmd, args[0]+" is as large as before")
			}
			return derived{small, args, "about", "choose a smaller --by, or leave it out"}.save(ctx, cmd, output)
		},
	}
	addOutputFlag(cmd, &output)
	cmd.Flags().Uint64Var(&divisor, "by", 0, "divide the size by `N`, which must divide the block count (default: the most that keeps the rate)")
	return cmd
}
