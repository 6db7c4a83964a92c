package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked"
)

type infoFlags struct {
	json bool
}

type infoReport struct {
	blocked.Stats
	Kernel   string            `json:"kernel"`
	Metadata map[string]string `json:"metadata,omitempty"`
}

func newInfoCommand() *cobra.Command {
	var flags infoFlags
	cmd := &cobra.Command{
		Use:   "info FILTER",
		Short: "Verify a filter, and show its size, state and metadata",
		Args:  cobra.MatchAll(needsFilter, cobra.ExactArgs(1)),
		RunE:  flags.info,
	}
	cmd.Flags().BoolVar(&flags.json, "json", false, "print JSON")
	return cmd
}

func (f *infoFlags) info(cmd *cobra.Command, args []string) error {
	filter, err := blocked.Open(args[0])
	if err != nil {
		return err
	}
	defer filter.Close()
	// The statistics come from the bits, and would mislead if those were damaged.
	if err := filter.Verify(); err != nil {
		return err
	}
	report := infoReport{Stats: filter.Stats(), Kernel: blocked.Kernel(), Metadata: filter.Metadata()}
	text := report.text()
	if f.json {
		encoded, err := json.MarshalIndent(report, "", "  ")
		if err != nil {
			return err
		}
		text = printable(string(encoded)) + "\n"
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), text)
	return err
}

func (r infoReport) text() string {
	estimate := "about"
	if r.Saturated {
		estimate = "at least"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "size:            %d bytes in %d blocks\n", r.Bytes, r.Blocks)
	fmt.Fprintf(&out, "k:               %d\n", r.K)
	fmt.Fprintf(&out, "blocks per key:  %d\n", r.BlocksPerKey)
	fmt.Fprintf(&out, "capacity:        %d\n", r.Capacity)
	fmt.Fprintf(&out, "keys:            %s %d\n", estimate, r.Count)
	fmt.Fprintf(&out, "bits set:        %.1f%%\n", 100*r.Fill)
	fmt.Fprintf(&out, "target rate:     %g\n", r.TargetRate)
	fmt.Fprintf(&out, "rate now:        %.3g\n", r.Rate)
	fmt.Fprintf(&out, "kernel:          %s\n", r.Kernel)
	for _, key := range slices.Sorted(maps.Keys(r.Metadata)) {
		fmt.Fprintf(&out, "metadata:        %q = %q\n", key, r.Metadata[key])
	}
	return out.String()
}
