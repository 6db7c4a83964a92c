package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keylist"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/tally"
)

type buildFlags struct {
	lists        listFlags
	secret       secretFile
	output       string
	kind         string
	rate         rateValue
	capacity     countValue
	blocksPerKey int
	seed         uint64
	ignoreCase   bool
	metadata     []string
	tempDir      string
	json         bool
}

func newBuildCommand() *cobra.Command {
	b := buildFlags{rate: defaultRate}
	cmd := &cobra.Command{
		Use:   "build [FILE...] -o OUT",
		Short: "Build a filter from lists of keys",
		Long: "Build a filter from lists of keys. It detects their format and counts their distinct\n" +
			"keys, keeping 8 bytes a key in a temporary file unless a blocked filter has a --capacity.\n\n" + inputsHelp,
		Example: `  blocked build hosts.txt -o ads.blk
  blocked build pwned-passwords.txt.gz -o pwned.blk --fp-rate 1e-6
  blocked build users.csv --column email --ignore-case -o users.blk
  blocked build words.txt --kind fuse --fp-rate 0.39% -o words.blk
  blocked build part1.txt --capacity 500M -o shard1.blk   # merge the shards later`,
		RunE: b.run,
	}
	flags := cmd.Flags()
	addOutputFlag(cmd, &b.output)
	b.lists.add(cmd, "detect it")
	b.secret.addFlag(cmd)
	flags.StringVar(&b.kind, "kind", "blocked", "make a filter of this `KIND`: "+kindNames()+"; plan compares them")
	addSizingFlags(cmd, &b.rate, &b.blocksPerKey)
	flags.Var(&b.capacity, "capacity", "make room for `N` distinct keys, such as 1e6 or 1M (default: as many as are read)")
	flags.Uint64Var(&b.seed, "seed", 0, "seed the hash function with `N`")
	flags.BoolVar(&b.ignoreCase, "ignore-case", false, "make A to Z equal to a to z, for every reader of the filter")
	flags.StringArrayVar(&b.metadata, "meta", nil, "save `KEY=VALUE` with the filter; may be repeated")
	flags.StringVar(&b.tempDir, "temp-dir", "", "keep the temporary file in `DIR` (default: beside the output)")
	flags.BoolVar(&b.json, "json", false, "print the summary as JSON, on standard output")
	return cmd
}

func (b *buildFlags) run(cmd *cobra.Command, paths []string) error {
	ctx, stop := interruptible(cmd)
	defer stop()
	job, err := b.prepare(cmd, paths)
	if err != nil {
		return err
	}
	job.progress = startProgress(cmd.ErrOrStderr(), job.inputs.status)
	defer job.progress.stop()
	if err := job.build(ctx); err != nil {
		return err
	}
	job.progress.show(func() string { return "writing" })
	if err := save(ctx, b.output, job.filter); err != nil {
		return err
	}
	job.progress.stop()
	return b.report(cmd, job)
}

// prepare finds every error that can be found before the lists are read.
func (b *buildFlags) prepare(cmd *cobra.Command, paths []string) (job *buildJob, err error) {
	job = &buildJob{buildFlags: b, sized: cmd.Flags().Changed("capacity")}
	if err := checkBlocksPerKey(cmd, b.blocksPerKey); err != nil {
		return nil, err
	}
	job.newMaker, err = job.chooseKind()
	if err != nil {
		return nil, err
	}
	job.listOptions, err = b.lists.parse()
	if err != nil {
		return nil, err
	}
	job.pairs, err = parseMetadata(b.metadata)
	if err != nil {
		return nil, err
	}
	secret, err := b.secret.option()
	if err != nil {
		return nil, err
	}
	job.options = []blocked.Option{secret, blocked.WithSeed(b.seed)}
	job.inputs, err = newInputs(paths, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(job.inputs.refuseAsOutput(b.output), b.secret.refuseAsOutput(b.output), checkOutput(b.output)); err != nil {
		return nil, err
	}
	if b.tempDir != "" {
		return job, tally.CheckDir(b.tempDir)
	}
	b.tempDir = filepath.Dir(b.output)
	return job, nil
}

func parseMetadata(flags []string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, flag := range flags {
		key, value, ok := strings.Cut(flag, "=")
		switch _, repeated := pairs[key]; {
		case !ok || key == "":
			return nil, fmt.Errorf("--meta %q is not KEY=VALUE", flag)
		case repeated:
			return nil, fmt.Errorf("--meta gives %q twice", key)
		case strings.HasPrefix(key, reservedPrefix):
			return nil, fmt.Errorf("--meta %q: keys that start with %q are reserved", key, reservedPrefix)
		}
		pairs[key] = value
	}
	_, err := container.NewMetadata(pairs)
	return pairs, err
}

// buildSummary is the output of build --json.
type buildSummary struct {
	Output   string            `json:"output"`
	Kind     string            `json:"kind"`
	Format   string            `json:"format"`
	Lines    uint64            `json:"lines"`
	Keys     uint64            `json:"keys"`
	Distinct uint64            `json:"distinct"`
	Exact    bool              `json:"distinct_is_exact"`
	Skipped  map[string]uint64 `json:"skipped"`
	Stats    blocked.Stats     `json:"stats"`
}

func (b *buildFlags) report(cmd *cobra.Command, job *buildJob) error {
	read, stats := job.summary, job.stats
	warn(cmd, read.Warnings...)
	if b.json {
		s := buildSummary{b.output, b.kind, read.Format.String(), read.Lines, read.Keys, job.distinct, job.exact, map[string]uint64{}, stats}
		for _, skip := range read.Skipped {
			s.Skipped[skip.Reason] = skip.Count
		}
		return writeJSON(cmd.OutOrStdout(), s)
	}

	w := cmd.ErrOrStderr()
	format, about := read.Format.String(), ""
	if job.listOptions.Format == keylist.Detect {
		format += " (detected)"
	}
	if job.foldsCase {
		format += ", letter case ignored"
	}
	if !job.exact {
		about = "about "
	}
	fmt.Fprintf(w, "format:   %s\n", format)
	fmt.Fprintf(w, "read:     %d keys in %d lines, %s%d distinct\n", read.Keys, read.Lines, about, job.distinct)
	fmt.Fprintf(w, "skipped:  %s\n", cmp.Or(describeSkips(read.Skipped, true), "nothing"))
	fmt.Fprintf(w, "wrote:    %s, %s, for %d keys\n", printable(b.output), mem.Size(stats.Bytes), stats.Capacity)
	if stats.FingerprintBits > 0 {
		fmt.Fprintf(w, "layout:   %s, %d bits per slot\n", b.kind, stats.FingerprintBits)
	}
	if f, ok := job.filter.(*blocked.Filter); ok && b.blocksPerKey == 0 && stats.BlocksPerKey > 1 {
		fmt.Fprintf(w, "layout:   %d blocks per key, %s\n", stats.BlocksPerKey, whyMoreBlocks(f.Plan()))
	}
	fmt.Fprintf(w, "rate:     %.3g, for a target of %g\n", stats.Rate, stats.TargetRate)
	return nil
}
