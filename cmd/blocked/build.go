package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/build"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keylist"
	"github.com/blocked/blocked/internal/keytext"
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
  blocked build pwned-ranges/ --min-count 10 -o common.blk
  blocked build feed.jsonl --field ioc.host --format domains -o feed.blk
  blocked build words.txt --kind ribbon -o words.blk          # the smallest file
  blocked build part1.txt --capacity 500M -o shard1.blk   # merge the shards later`,
		RunE: b.run,
	}
	flags := cmd.Flags()
	addOutputFlag(cmd, &b.output)
	b.lists.add(cmd, "detect it")
	b.lists.addMinCount(cmd)
	b.secret.addFlag(cmd)
	flags.StringVar(&b.kind, "kind", "blocked", "make a filter of this `KIND`: "+build.KindNames()+"; plan compares them")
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
	config, err := b.config(cmd)
	if err != nil {
		return err
	}
	options, err := b.lists.parse()
	if err != nil {
		return err
	}
	in, err := newInputs(paths, cmd.InOrStdin())
	if err != nil {
		return err
	}
	if err := cmp.Or(in.refuseAsOutput(b.output), b.secret.refuseAsOutput(b.output), checkOutput(b.output)); err != nil {
		return err
	}
	if b.json {
		if err := refusePrintingTo(cmd.OutOrStdout(), "the output", b.output); err != nil {
			return err
		}
	}

	ctx, stop := interruptible(cmd)
	defer stop()
	var state build.Progress
	line := startProgress(cmd.ErrOrStderr(), func() string { return buildStatus(in, &state) })
	defer line.stop()
	lists, err := keylist.Open(ctx, in.sources, options)
	if err != nil {
		return err
	}
	defer lists.Close()
	result, err := build.Run(ctx, lists, config, &state)
	if err != nil {
		return err
	}
	line.show(func() string { return "writing" })
	if err := save(ctx, b.output, result.Filter); err != nil {
		return err
	}
	line.stop()
	warn(cmd, in.warnings...)
	return b.report(cmd, &result, options.Detects())
}

// config finds every error in the flags before the lists are read.
func (b *buildFlags) config(cmd *cobra.Command) (c build.Config, err error) {
	c = build.Config{
		Shape: build.Shape{
			Kind: b.kind, Rate: float64(b.rate), Capacity: uint64(b.capacity), Sized: cmd.Flags().Changed("capacity"), BlocksPerKey: b.blocksPerKey,
		},
		Seed: b.seed, IgnoreCase: b.ignoreCase, TempDir: cmp.Or(b.tempDir, folderOf(b.output)),
	}
	if err := cmp.Or(checkBlocksPerKey(cmd, b.blocksPerKey), c.Check()); err != nil {
		return c, err
	}
	c.Metadata, err = parseMetadata(b.metadata)
	if err != nil {
		return c, err
	}
	c.Secret, err = b.secret.option()
	if err == nil && b.tempDir != "" {
		err = tally.CheckDir(b.tempDir)
	}
	return c, err
}

// folderOf follows links, since the output may be named as /dev/stdout.
func folderOf(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return filepath.Dir(path)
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
		case strings.HasPrefix(key, container.ReservedPrefix):
			return nil, fmt.Errorf("--meta %q: keys that start with %q are reserved", key, container.ReservedPrefix)
		}
		pairs[key] = value
	}
	_, err := container.NewMetadata(pairs)
	return pairs, err
}

// buildSummary is the output of build --json.
type buildSummary struct {
	Output     string            `json:"output"`
	Kind       string            `json:"kind"`
	Format     string            `json:"format"`
	Syntaxes   []string          `json:"syntaxes"`
	Subdomains bool              `json:"covers_subdomains"`
	Lines      uint64            `json:"lines"`
	Keys       uint64            `json:"keys"`
	Distinct   uint64            `json:"distinct"`
	Exact      bool              `json:"distinct_is_exact"`
	Skipped    map[string]uint64 `json:"skipped"`
	Stats      blocked.Stats     `json:"stats"`
}

func (b *buildFlags) report(cmd *cobra.Command, r *build.Result, detected bool) error {
	read, stats := r.Read, r.Stats
	warn(cmd, read.Warnings...)
	if b.json {
		s := buildSummary{b.output, b.kind, read.Format, append([]string{}, read.Syntaxes...), read.Subdomains, read.Lines, read.Keys, r.Distinct, r.Exact, map[string]uint64{}, stats}
		for _, skip := range read.Skipped {
			s.Skipped[skip.Reason] = skip.Count
		}
		return writeJSON(cmd.OutOrStdout(), s)
	}

	w := cmd.ErrOrStderr()
	format, about := read.Format, ""
	if detected {
		format += " (detected)"
	}
	if r.FoldsCase {
		format += ", letter case ignored"
	}
	if read.KeyFormat.Trim != keytext.TrimNone {
		format += ", trimmed"
	}
	if !r.Exact {
		about = "about "
	}
	fmt.Fprintf(w, "format:   %s\n", format)
	if len(read.Syntaxes) > 0 {
		fmt.Fprintf(w, "syntax:   %s\n", strings.Join(read.Syntaxes, ", "))
	}
	fmt.Fprintf(w, "read:     %d keys in %d lines, %s%d distinct\n", read.Keys, read.Lines, about, r.Distinct)
	fmt.Fprintf(w, "skipped:  %s\n", cmp.Or(printable(read.DescribeSkips(true)), "nothing"))
	fmt.Fprintf(w, "wrote:    %s, %s, for %d keys\n", printable(b.output), mem.Size(stats.Bytes), stats.Capacity)
	if stats.FingerprintBits > 0 {
		fmt.Fprintf(w, "layout:   %s, %d bits per slot\n", b.kind, stats.FingerprintBits)
	}
	if f, ok := r.Filter.(*blocked.Filter); ok && b.blocksPerKey == 0 && stats.BlocksPerKey > 1 {
		fmt.Fprintf(w, "layout:   %d blocks per key, %s\n", stats.BlocksPerKey, whyMoreBlocks(f.Plan()))
	}
	fmt.Fprintf(w, "rate:     %.3g, for a target of %g\n", stats.Rate, stats.TargetRate)
	if smaller := r.RibbonBytes; smaller > 0 {
		fmt.Fprintf(w, "note:     --kind ribbon would take %s, %.0f%% less; it probes more slowly, and takes no keys later\n",
			mem.Size(smaller), 100-100*float64(smaller)/float64(stats.Bytes))
	}
	if read.Subdomains {
		fmt.Fprintln(w, "note:     the rules also cover subdomains; match those with check --parents")
	}
	return nil
}
