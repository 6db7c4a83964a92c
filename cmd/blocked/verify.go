package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/anyfilter"
	"github.com/blocked/blocked/internal/saved"
)

// By default the canary expects this many false positives, within a limit that takes some seconds.
const canaryHits, maxDefaultProbes = 1000, 1e9

// verifyReport is the output of verify --json.
type verifyReport struct {
	OK         bool                 `json:"ok"`
	Error      string               `json:"error,omitempty"`
	Skewed     bool                 `json:"skewed"`
	TargetRate float64              `json:"target_rate,omitempty"`
	Canary     *blocked.Measurement `json:"canary,omitempty"`
}

type verifyFlags struct {
	canary, json bool
	probes       countValue
}

func newVerifyCommand() *cobra.Command {
	var v verifyFlags
	cmd := &cobra.Command{
		Use:   "verify FILTER",
		Short: "Check a filter's checksum and, on request, measure its rate",
		Long: "Check a filter's checksum, and warn if its keys lie unevenly. With --canary, also measure\n" +
			"its false-positive rate on keys that nobody added, and fail if the whole 99% interval\n" +
			"lies above the target, or if the keys lie unevenly.",
		Example: "  blocked verify ads.blk\n  blocked verify ads.blk --canary --json",
		Args:    cobra.MatchAll(needsFilter, cobra.ExactArgs(1)),
		RunE:    v.run,
	}
	cmd.Flags().BoolVar(&v.canary, "canary", false, "measure the false-positive rate")
	cmd.Flags().Var(&v.probes, "probes", "measure it with `N` keys (default: 1000 / the target rate, at most 1e9)")
	cmd.Flags().BoolVar(&v.json, "json", false, "print JSON")
	return cmd
}

func (v *verifyFlags) run(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("probes") && v.probes == 0 {
		return errors.New("--probes must be at least 1")
	}
	var r verifyReport
	err := v.verify(args[0], &r)
	r.OK = err == nil
	if v.json {
		if err != nil {
			r.Error = err.Error()
		}
		return errors.Join(err, writeJSON(cmd.OutOrStdout(), r))
	}
	if err != nil {
		return err
	}
	if r.Skewed {
		warn(cmd, args[0]+" is skewed: "+skewAdvice)
	}
	report := printable(args[0]) + ": ok\n"
	if m := r.Canary; m != nil {
		report += fmt.Sprintf("canary: %d of %d absent keys passed: a rate of %.3g (%.3g to %.3g, with 99%% confidence), for a target of %g\n",
			m.Hits, m.Probes, m.Rate, m.Low, m.High, r.TargetRate)
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), report)
	return err
}

func (v *verifyFlags) verify(path string, r *verifyReport) error {
	f, err := saved.Open(path, anyfilter.WithoutSecret())
	if err != nil {
		return err
	}
	defer f.Close()
	r.TargetRate = f.Info().TargetRate
	err = f.Use(func() error {
		r.Skewed = f.Stats().Skewed
		return f.Verify()
	})
	if err != nil || !v.canary && v.probes == 0 {
		return err
	}
	probes := uint64(v.probes)
	if probes == 0 {
		probes = uint64(min(canaryHits/r.TargetRate, maxDefaultProbes))
	}
	var m blocked.Measurement
	err = f.Use(func() error {
		m = blocked.Canary(f, probes)
		return nil
	})
	if err != nil {
		return err
	}
	r.Canary = &m
	if m.Low > r.TargetRate {
		return fmt.Errorf("%s: the measured rate, %.3g (%.3g to %.3g), is above the target of %g", path, m.Rate, m.Low, m.High, r.TargetRate)
	}
	if r.Skewed { // random probes do not show what that costs
		return fmt.Errorf("%s is skewed: %s", path, skewAdvice)
	}
	return nil
}
