package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/blocked/blocked/benchmarks/internal/harness"
)

// updateDocs replaces the suite's results, in the page that has its two marks.
func updateDocs(dir, suite string, run *harness.Run) error {
	if suite == "core" {
		if err := os.WriteFile(filepath.Join(dir, "speed.svg"), []byte(chart(run)), 0o644); err != nil {
			return err
		}
	}
	begin, end := fmt.Sprintf("<!-- results of %s -->\n", suite), "<!-- end of results -->"
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*.md"))) {
		before, rest, _ := strings.Cut(string(must(os.ReadFile(path))), begin)
		if _, after, found := strings.Cut(rest, end); found {
			return os.WriteFile(path, []byte(before+begin+run.Markdown()+end+after), 0o644)
		}
	}
	return fmt.Errorf("no page in %s has the marks %q and %q", dir, begin, end)
}
