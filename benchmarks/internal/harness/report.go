package harness

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/blocked/blocked"
)

// Machine names what the run was made on.
func Machine() string {
	c := cpuid.CPU
	return fmt.Sprintf("%s (family %d, model %d), %d cores, %s, %s kernel",
		c.BrandName, c.Family, c.Model, runtime.GOMAXPROCS(0), runtime.Version(), blocked.Kernel())
}

// Summary returns what the manual shows: any Table, the ratios without their bounds, and the notes.
func (r *Run) Summary() string {
	var ratios table
	for _, t := range r.Targets {
		if !t.Internal {
			ratios.set(t.Name, t.Name, t.Size, t.String())
		}
	}
	tables := strings.TrimSuffix(ratios.markdown("Work"), "\n\n")
	if r.Table != "" {
		tables = r.Table + "\n" + tables
	}
	return fmt.Sprintf("Measured on %s.\n\n%s\n%s", Machine(), tables, r.notes())
}

func (t Target) String() string {
	if t.Speedup {
		return fmt.Sprintf("%.2f× as fast", t.Ratio)
	}
	return fmt.Sprintf("%.2f× the time", t.Ratio)
}

func (r *Run) notes() string {
	if len(r.Notes) == 0 {
		return ""
	}
	return "\n- " + strings.Join(r.Notes, "\n- ") + "\n"
}

// Markdown returns the targets and the results as tables, with a column for each size.
func (r *Run) Markdown() string {
	var ratios, times table
	for _, t := range r.Targets {
		cell := t.String()
		switch {
		case t.Bound == Unbounded:
		case t.Speedup:
			cell += fmt.Sprintf(" (≥ %.3g)", t.Bound)
		default:
			cell += fmt.Sprintf(" (≤ %.3g)", t.Bound)
		}
		if !t.Holds() {
			cell += " **missed**"
		}
		ratios.set(t.Name, t.Name, t.Size, cell)
	}
	for _, result := range r.Results {
		cell := fmt.Sprintf("**%.2f** ±%.0f%%", result.Median, 50*result.Spread)
		if result.BitsPerKey > 0 {
			cell += fmt.Sprintf(" (%.1f b, %s)", result.BitsPerKey, percent(result.Rate))
		}
		if result.Allocs > 0 {
			cell += fmt.Sprintf(" %.2g allocs", result.Allocs)
		}
		times.set(result.Work, result.Work+" | "+result.Name, result.Size, cell)
	}
	results := cmp.Or(r.Table, "Median ns per key ± half the interquartile range (bits per key, measured rate), then any allocations per key:\n\n"+
		strings.TrimSuffix(times.markdown("Work | Filter"), "\n"))
	return fmt.Sprintf("Measured on %s.\n\n%s%s%s", Machine(), ratios.markdown("Ratio (target)"), results, r.notes())
}

func percent(rate float64) string {
	if rate < 5e-4 {
		return fmt.Sprintf("%.2g", rate)
	}
	return fmt.Sprintf("%.3g%%", 100*rate)
}

// table keeps groups of rows, the rows of a group, and columns in the order in which they first come.
type table struct {
	groups, columns []string
	rows            map[string][]string
	cells           map[[2]string]string
}

func (t *table) set(group, row, column, cell string) {
	if t.cells == nil {
		t.rows, t.cells = map[string][]string{}, map[[2]string]string{}
	}
	t.groups, t.rows[group], t.columns = appendNew(t.groups, group), appendNew(t.rows[group], row), appendNew(t.columns, column)
	t.cells[[2]string{row, column}] = cell
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (t *table) markdown(heading string) string {
	if t.cells == nil {
		return ""
	}
	var b strings.Builder
	fmt.Fprintf(&b, "| %s | %s |\n", heading, strings.Join(t.columns, " | "))
	fmt.Fprintf(&b, "%s|\n", strings.Repeat("|---", 1+strings.Count(heading, "|")+len(t.columns)))
	for _, group := range t.groups {
		for _, row := range t.rows[group] {
			b.WriteString("| " + row)
			for _, column := range t.columns {
				b.WriteString(" | " + t.cells[[2]string{row, column}])
			}
			b.WriteString(" |\n")
		}
	}
	return b.String() + "\n"
}
