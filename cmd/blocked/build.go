package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/keylist"
)

type buildFlags struct {
	output     string
	rate       float64
	capacity   uint64
	ignoreCase bool
}

func newBuildCommand() *cobra.Command {
	var flags buildFlags
	cmd := &cobra.Command{
		Use:   "build [FILE...] -o OUT",
		Short: "Build a filter from lists of keys",
		Long: "Build a filter from lists of keys. To count the distinct keys, it holds\n" +
			"their 8-byte hashes in memory.\n\n" + inputsHelp,
		RunE: flags.build,
	}
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "write the filter to the file `OUT`")
	cmd.Flags().Float64Var(&flags.rate, "fp-rate", 1e-4, "keep the false-positive rate at or below `P`")
	cmd.Flags().Uint64Var(&flags.capacity, "capacity", 0, "make room for `N` distinct keys (default: as many as are read)")
	cmd.Flags().BoolVar(&flags.ignoreCase, "ignore-case", false, "make A to Z equal to a to z, for every reader of the filter")
	return cmd
}

func (b *buildFlags) build(cmd *cobra.Command, paths []string) error {
	if b.output == "" || b.output == "-" {
		return errors.New("name the file to write with -o OUT")
	}
	in := newInputs(paths, cmd.InOrStdin())
	if err := in.refuseAsOutput(b.output); err != nil {
		return err
	}
	var opts []blocked.Option
	if b.ignoreCase {
		opts = append(opts, blocked.WithIgnoreCase())
	}
	// Without --capacity this filter only hashes, and refuses a bad rate before any input is read.
	filter, err := blocked.New(b.capacity, b.rate, opts...)
	if err != nil {
		return err
	}
	sized, limit := cmd.Flags().Changed("capacity"), uint64(math.MaxUint64)
	if sized {
		limit = b.capacity
	}
	hashes, keys, err := distinctHashes(in, filter, limit)
	if err != nil {
		return err
	}
	if keys == 0 {
		return errors.New("the input has no keys")
	}
	if !sized {
		if filter, err = blocked.New(uint64(len(hashes)), b.rate, opts...); err != nil {
			return err
		}
	}
	filter.AddHashBatch(hashes)
	if err := filter.WriteFile(b.output); err != nil {
		return err
	}
	plan := filter.Plan()
	fmt.Fprintf(cmd.ErrOrStderr(), "%s: %d keys (%d distinct), %d empty lines skipped, capacity %d, rate %g, %d bytes, kernel %s\n",
		printable(b.output), keys, len(hashes), in.empty, plan.Capacity, plan.Rate, plan.Bytes(), blocked.Kernel())
	return nil
}

// distinctHashes returns the distinct hashes of the keys, at most limit of them, and the number of keys read.
// The filter's own answers would not do for counting: false positives hide new keys.
func distinctHashes(in *inputs, filter *blocked.Filter, limit uint64) (hashes []uint64, keys uint64, err error) {
	// Dropping repeats whenever the slice doubles keeps memory in step with the distinct keys.
	compactAt := 1 << 20
	compact := func() error {
		slices.Sort(hashes)
		hashes = slices.Compact(hashes)
		compactAt = max(compactAt, 2*len(hashes))
		if uint64(len(hashes)) > limit {
			return fmt.Errorf("the input has at least %d distinct keys, more than --capacity %d; raise it or leave it out", len(hashes), limit)
		}
		return nil
	}
	err = in.each(func(batch keylist.Batch) error {
		for _, key := range batch.Keys {
			hashes = append(hashes, filter.Hash(key))
		}
		keys += uint64(len(batch.Keys))
		if len(hashes) >= compactAt {
			return compact()
		}
		return nil
	})
	if err == nil {
		err = compact()
	}
	return hashes, keys, err
}
