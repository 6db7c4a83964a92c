package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/build"
)

func whyMoreBlocks(plan blocked.Plan) string {
	one, err := blocked.PlanForRate(plan.Capacity, plan.TargetRate)
	if err != nil {
		return "since one cannot reach the rate"
	}
	return fmt.Sprintf("which saves %.0f%% of the space; --blocks-per-key 1 is faster", 100-100*float64(plan.Blocks)/float64(one.Blocks))
}

// footprint is what a filter takes.
type footprint struct {
	Bytes      uint64  `json:"bytes"`
	BitsPerKey float64 `json:"bits_per_key"`
}

func footprintOf(bytes, capacity uint64) footprint {
	return footprint{bytes, 8 * float64(bytes) / float64(max(1, capacity))}
}

func (f footprint) String() string {
	return fmt.Sprintf("%d\t%.4g\t%.4g\t%.2f", f.Bytes, float64(f.Bytes)/1e9, float64(f.Bytes)/(1<<30), f.BitsPerKey)
}

// planReport is the output of plan --json.
type planReport struct {
	blocked.Plan
	footprint
	Classic struct {
		footprint
		K int `json:"k"`
	} `json:"classic"`
	Kinds []kindPlan `json:"kinds"`
}

// kindPlan has the footprint of another kind, or why it cannot be made.
type kindPlan struct {
	Kind string `json:"kind"`
	footprint
	Error string `json:"error,omitempty"`
}

func (r *planReport) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%d keys at a rate of %g:\n\n", r.Capacity, r.TargetRate)
	fmt.Fprintln(w, "filter\tbytes\tGB\tGiB\tbits per key\tnotes")
	fmt.Fprintf(w, "blocked\t%s\tk = %d, blocks per key = %d\n", r.footprint, r.K, r.BlocksPerKey)
	for i, k := range r.Kinds {
		if k.Error != "" {
			fmt.Fprintf(w, "%s\t-\t-\t-\t-\t%s\n", k.Kind, k.Error)
		} else {
			fmt.Fprintf(w, "%s\t%s\t%s\n", k.Kind, k.footprint, build.OtherKinds[i].Can)
		}
	}
	fmt.Fprintf(w, "classic formula\t%s\tk = %d\n", r.Classic.footprint, r.Classic.K)
	return w.Flush()
}

func newPlanCommand() *cobra.Command {
	var (
		capacity     countValue
		rate         = rateValue(defaultRate)
		blocksPerKey int
		asJSON       bool
	)
	cmd := &cobra.Command{
		Use:     "plan --capacity N [--fp-rate P]",
		Short:   "Show how large a filter of each kind would be",
		Example: "  blocked plan --capacity 1G --fp-rate 0.1%",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("capacity") {
				return errors.New("say how many keys with --capacity N")
			}
			if err := checkBlocksPerKey(cmd, blocksPerKey); err != nil {
				return err
			}
			plan, err := build.Plan(uint64(capacity), float64(rate), blocksPerKey)
			if err != nil {
				return err
			}
			r := planReport{Plan: plan, footprint: footprintOf(plan.Bytes(), plan.Capacity)}
			classicK := -math.Log2(plan.TargetRate)
			r.Classic.footprint = footprintOf(uint64(math.Ceil(float64(plan.Capacity)*classicK/math.Ln2/8)), plan.Capacity)
			r.Classic.K = max(1, int(math.Round(classicK)))
			for _, k := range build.OtherKinds {
				bytes, err := k.BytesFor(plan.Capacity, plan.TargetRate)
				row := kindPlan{Kind: k.Name, footprint: footprintOf(bytes, plan.Capacity)}
				if err != nil {
					row = kindPlan{Kind: k.Name, Error: err.Error()}
				}
				r.Kinds = append(r.Kinds, row)
			}
			if asJSON {
				return writeJSON(cmd.OutOrStdout(), r)
			}
			return r.print(cmd.OutOrStdout())
		},
	}
	cmd.Flags().Var(&capacity, "capacity", "plan for `N` distinct keys, such as 1e6 or 1M")
	addSizingFlags(cmd, &rate, &blocksPerKey)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func addSizingFlags(cmd *cobra.Command, rate *rateValue, blocksPerKey *int) {
	cmd.Flags().Var(rate, "fp-rate", "keep the false-positive rate at or below `P`, such as 0.01 or 1%")
	cmd.Flags().IntVar(blocksPerKey, "blocks-per-key", 0, "spread each key over `N` blocks, 1 to 4 (default: more than 1 if that saves over 10%)")
}

// checkBlocksPerKey refuses an explicit 0, which build.Plan would take for no choice.
func checkBlocksPerKey(cmd *cobra.Command, n int) error {
	if cmd.Flags().Changed("blocks-per-key") && n == 0 {
		return errors.New("--blocks-per-key must be 1 to 4")
	}
	return nil
}
