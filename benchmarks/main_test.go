package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/blocked/blocked/benchmarks/internal/harness"
)

// Each case runs once, on small filters. A filter that loses a key panics.
func TestEveryCaseRuns(t *testing.T) {
	for _, s := range suites {
		t.Run(s.name, func(t *testing.T) {
			run := &harness.Run{Effort: harness.Smoke, Progress: t.Output()}
			s.measure(run)
			if len(run.Results) == 0 || len(run.Targets) == 0 {
				t.Fatalf("%d results and %d targets", len(run.Results), len(run.Targets))
			}

			dir := t.TempDir()
			check(os.CopyFS(dir, os.DirFS("../docs")))
			if err := updateDocs(dir, t.TempDir(), s.name, run); err != nil {
				t.Fatal(err)
			}
			var pages string
			for _, path := range must(filepath.Glob(filepath.Join(dir, "*.md"))) {
				pages += string(must(os.ReadFile(path)))
			}
			if !strings.Contains(pages, run.Summary()) {
				t.Error("no page has the new results")
			}
		})
	}
}
