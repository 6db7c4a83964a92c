package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked"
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
			var m merger
			for _, path := range paths {
				if err := cmp.Or(ctx.Err(), m.add(cmd, path)); err != nil {
					return err
				}
			}
			if err := m.merged.SetMetadata(m.metadata); err != nil {
				return err
			}
			return saveDerived(ctx, cmd, output, m.merged, "build the shards with the total --capacity")
		},
	}
	addOutputFlag(cmd, &output)
	return cmd
}

type merger struct {
	merged   *blocked.Filter
	first    *savedFilter
	metadata map[string]string
}

func (m *merger) add(cmd *cobra.Command, path string) error {
	f, shard, err := openBlocked(path)
	if err != nil {
		return err
	}
	defer f.close()
	if m.first == nil {
		m.first, m.metadata = f, shard.Metadata()
		damage := f.read(func() { m.merged, err = shard.Clone() })
		return cmp.Or(damage, err)
	}
	if !m.first.format.same(f.format) {
		return fmt.Errorf("the key formats differ: %s has %s, and %s has %s", m.first.path, m.first.format, path, f.format)
	}
	if damage := f.read(func() { err = m.merged.Union(shard) }); damage != nil {
		return damage
	} else if err != nil {
		return fmt.Errorf("%s and %s: %w", m.first.path, path, err)
	}
	for _, key := range slices.Sorted(maps.Keys(f.header.Metadata)) {
		value := f.header.Metadata[key]
		if kept, ok := m.metadata[key]; !ok {
			m.metadata[key] = value
		} else if kept != value {
			warn(cmd, fmt.Sprintf("metadata %q: kept %q, and dropped %q of %s", key, kept, value, path))
		}
	}
	return nil
}

// openBlocked opens a filter that must be of the blocked kind, without its secret.
func openBlocked(path string) (*savedFilter, *blocked.Mapped, error) {
	f, err := openFilter(path, keyless)
	if err != nil {
		return nil, nil, err
	}
	mapped, ok := f.prober.(*blocked.Mapped)
	if !ok {
		f.close()
		return nil, nil, fmt.Errorf("%s is a %s filter, and this works only on blocked ones", path, f.header.Kind)
	}
	return f, mapped, nil
}

// saveDerived saves a filter that was made from others, unless it is too full to keep its rate.
func saveDerived(ctx context.Context, cmd *cobra.Command, path string, filter *blocked.Filter, remedy string) error {
	s := filter.Stats()
	if missesItsRate(s) {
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
