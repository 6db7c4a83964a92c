// Package record holds promises against a file that lists them, a line each. The list may only grow.
package record

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// Check returns an error unless lines and the file at path agree. With add, it writes new lines to the file instead.
func Check(path string, lines []string, add bool) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	switch broken, unrecorded := without(recorded, lines), without(lines, recorded); {
	case len(broken) > 0:
		return fmt.Errorf("this breaks programs that rely on these lines of %s:\n%s", path, strings.Join(broken, "\n"))
	case add:
		return os.WriteFile(path, []byte(strings.Join(slices.Compact(slices.Sorted(slices.Values(lines))), "\n")+"\n"), 0o644)
	case len(unrecorded) > 0:
		return fmt.Errorf("%s lacks these lines; if they are to stay for good, run scripts/record-api:\n%s", path, strings.Join(unrecorded, "\n"))
	}
	return nil
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
