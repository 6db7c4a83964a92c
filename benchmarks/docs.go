package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/blocked/blocked/benchmarks/internal/harness"
)

// updateDocs writes the suite's full results to the folder results, and their summary into the page that has its two marks.
func updateDocs(dir, results, suite string, run *harness.Run) error {
	for name, svg := range run.Charts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(svg), 0o644); err != nil {
			return err
		}
	}
	full := fmt.Sprintf("# Results of `benchmarks/run -suite %s`\n\n%s", suite, run.Markdown())
	if err := cmp.Or(os.MkdirAll(results, 0o755), os.WriteFile(filepath.Join(results, suite+".md"), []byte(full), 0o644)); err != nil {
		return err
	}
	begin, end := fmt.Sprintf("<!-- results of %s -->\n", suite), "<!-- end of results -->"
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*.md"))) {
		before, rest, _ := strings.Cut(string(must(os.ReadFile(path))), begin)
		if _, after, found := strings.Cut(rest, end); found {
			return os.WriteFile(path, []byte(before+begin+run.Summary()+end+after), 0o644)
		}
	}
	return fmt.Errorf("no page in %s has the marks %q and %q", dir, begin, end)
}
