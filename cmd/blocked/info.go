package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/anyfilter"
	"github.com/blocked/blocked/internal/build"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keytext"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/saved"
)

// infoReport is the output of info --json.
type infoReport struct {
	Kind       string  `json:"kind"`
	Version    int     `json:"format_version"`
	KeyFormat  string  `json:"key_format"`
	DigestLen  int     `json:"digest_bytes,omitempty"`
	Trim       string  `json:"trim"`
	IgnoreCase bool    `json:"ignore_case"`
	Secret     bool    `json:"secret"`
	Seed       uint64  `json:"seed"`
	Period     float64 `json:"period_seconds,omitempty"`
	blocked.Stats
	Health   string            `json:"health"`
	Metadata map[string]string `json:"metadata"`
	Kernel   string            `json:"kernel"`
}

func newInfoCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "info FILTER",
		Short:   "Show a filter's parameters, health and metadata",
		Long:    "Show a filter's parameters, health and metadata. It reads and verifies the whole file.",
		Example: "  blocked info ads.blk\n  blocked info ads.blk --json | jq .rate",
		Args:    cobra.MatchAll(needsFilter, cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			f, err := saved.Open(args[0], anyfilter.WithoutSecret())
			if err != nil {
				return err
			}
			defer f.Close()
			r, err := describe(f)
			if err != nil {
				return err
			}
			if asJSON {
				return writeJSON(cmd.OutOrStdout(), r)
			}
			return r.print(cmd.OutOrStdout(), f.Format)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func describe(f *saved.Filter) (r infoReport, err error) {
	if err := f.Verify(); err != nil {
		return r, err
	}
	info := f.Info()
	r = infoReport{
		Kind: info.Kind, Version: info.Version, KeyFormat: info.KeyFormat, DigestLen: info.DigestBytes, IgnoreCase: info.IgnoreCase,
		Secret: info.Secret, Seed: info.Seed, Period: info.Period.Seconds(), Metadata: info.Metadata, Kernel: blocked.Kernel(),
	}
	r.Trim = f.Format.Trim.String()
	keytext.Erase(r.Metadata)
	delete(r.Metadata, container.MetaTotalRate)
	delete(r.Metadata, container.MetaParts)
	err = f.Use(func() error {
		r.Stats = f.Stats()
		return nil
	})
	switch {
	case r.Saturated:
		r.Health = "saturated"
	case build.MissesItsRate(r.Stats):
		r.Health = "over capacity"
	case r.Skewed:
		r.Health = "skewed"
	default:
		r.Health = "ok"
	}
	return r, err
}

const skewAdvice = "the keys lie more unevenly than chance allows, so keys like them can pass far more often than the rate says; " +
	"they were split by the filter's own hash and not by Shard, or added by poor ready hashes"

var partNames = map[string]string{"scalable": "stages", "window": "generations", "fuse": "shards", "ribbon": "layers"}

func (r *infoReport) print(out io.Writer, format keytext.Format) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	hashing := []string{"XXH3", fmt.Sprint("seed ", r.Seed)}
	if r.Secret {
		hashing[0] = "SipHash with a secret"
	}
	if r.IgnoreCase {
		hashing = append(hashing, "letter case ignored")
	}
	fmt.Fprintf(w, "kind:\t%s, format version %d\n", r.Kind, r.Version)
	fmt.Fprintf(w, "key format:\t%s\n", format)
	if format.Trim != keytext.TrimNone {
		fmt.Fprintf(w, "trimmed:\t%s keys\n", format.Trim)
	}
	fmt.Fprintf(w, "hashing:\t%s\n", strings.Join(hashing, ", "))
	fmt.Fprintf(w, "size:\t%s (%d bytes)\n", mem.Size(r.Bytes), r.Bytes)
	if r.Blocks > 0 {
		fmt.Fprintf(w, "blocks:\t%d\nk:\t%d\nblocks per key:\t%d\n", r.Blocks, r.K, r.BlocksPerKey)
	}
	if r.Parts > 0 {
		fmt.Fprintf(w, "%s:\t%d\n", partNames[r.Kind], r.Parts)
	}
	about := "about "
	if r.FingerprintBits > 0 {
		about = ""
		fmt.Fprintf(w, "bits per slot:\t%d\n", r.FingerprintBits)
	}
	if r.Period > 0 {
		fmt.Fprintf(w, "period:\t%v\n", time.Duration(math.Round(r.Period*1e9)))
	}
	fmt.Fprintf(w, "capacity:\t%d\nkeys:\t%s%d\nfill:\t%.1f%%\n", r.Capacity, about, r.Count, 100*r.Fill)
	fmt.Fprintf(w, "target rate:\t%g\nrate now:\t%.3g\nhealth:\t%s\nkernel:\t%s\n", r.TargetRate, r.Rate, r.Health, r.Kernel)
	if r.Skewed {
		fmt.Fprintf(w, "skewed:\t%s\n", skewAdvice)
	}
	for _, key := range slices.Sorted(maps.Keys(r.Metadata)) {
		fmt.Fprintf(w, "metadata:\t%s=%s\n", printable(key), printable(r.Metadata[key]))
	}
	return w.Flush()
}
