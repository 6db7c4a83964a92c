package keylist

import (
	"fmt"
	"strings"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/keytext"
)

// Summary is what a scan has read.
type Summary struct {
	// Format is the value of --format that reads the lists in the same way.
	Format string
	// KeyFormat is what a filter of the keys records.
	KeyFormat keytext.Format
	// Syntaxes names those of the domains or digests.
	Syntaxes []string
	// Subdomains is true if some rules also cover the names below their own.
	Subdomains  bool
	Lines, Keys uint64
	Skipped     []Skip
	Warnings    []string
}

// Skip counts the lines that gave no key for one reason.
type Skip struct {
	Reason string
	Count  uint64
	// First names the file and the line.
	First string
	// Routine is true if nobody would have expected a key.
	Routine bool
}

// DescribeSkips lists why lines gave no key. Unless all is set, it leaves out the reasons that surprise nobody.
func (s *Summary) DescribeSkips(all bool) string {
	var parts []string
	for _, skip := range s.Skipped {
		switch {
		case !skip.Routine:
			parts = append(parts, fmt.Sprintf("%d %s (first at %s)", skip.Count, skip.Reason, skip.First))
		case all:
			parts = append(parts, fmt.Sprintf("%d %s", skip.Count, skip.Reason))
		}
	}
	return strings.Join(parts, ", ")
}

// remark is something to report about a line: why it was skipped, or what is odd about its key.
type remark uint8

const (
	emptyLine remark = iota
	commentLine
	directiveLine
	localName
	headerRow
	rareDigest

	titleRow
	emptyCell
	shortRow
	missingField
	emptyField
	compoundField
	notJSON
	exceptionRule
	optionsRule
	passingRule
	notDomain

	paddedKey
	commentLikeKey
	ruleLikeKey
	binaryKey
	splitAtCR

	footerLikeKey
	longRowKey
	quotedKey
	multilineKey
	swallowingRow
	cutKey
	zoneKeptKey
	remarks // how many there are

	firstSurprise = titleRow
	// From firstWarning on, the line gave a key. Before firstLasting, --format lines ends the warning.
	firstWarning, firstLasting = paddedKey, footerLikeKey
)

var remarkText = [remarks]string{
	emptyLine: "empty", commentLine: "comments", directiveLine: "directives", localName: "local names", headerRow: "header rows",
	rareDigest: "below --min-count",

	titleRow: "rows above the header", emptyCell: "empty cells", shortRow: "rows without the column",
	missingField: "lines without the field", emptyField: "empty fields", compoundField: "fields that hold an object or a list",
	notJSON:       "lines that are not JSON",
	exceptionRule: "exception rules", optionsRule: "rules with options", passingRule: "rules that block no name", notDomain: "not plain domains",

	paddedKey:      "have blanks round them, which were kept; --trim drops them",
	commentLikeKey: "look like comments, and were kept; --skip-comments drops them",
	ruleLikeKey:    "look like the rules of a block list, and were kept whole; --format domains takes their names",
	binaryKey:      "have zero bytes, as UTF-16 without its mark and binary files do, and were kept as they are; with -z a zero byte ends a key",
	splitAtCR:      "end at a bare CR, where other lines end in LF; with -z a key may hold either",

	footerLikeKey: `are in rows that are short or start with "Total", and were kept; remove any that are a footer`,
	longRowKey:    "are in rows with more cells than the table, and were kept; a delimiter inside a key needs quotes round it",
	quotedKey:     "start with a quote, which was kept, since the table's quotes are plain text",
	multilineKey:  "span lines, and were kept; look for a stray quote",
	swallowingRow: "are in rows with a quoted cell that holds what look like further rows, which gave no keys; look for a stray quote, or use --no-quotes",
	zoneKeptKey:   "are absolute names in a zone that does not give its own name, and were kept whole; if they end in it, put an $ORIGIN line first",
	cutKey:        "were cut at a #, as if a comment began there",
}

// maxWarnings bounds the warnings about whole lists, of which there may be a million.
const maxWarnings = 20

// totals adds up the jobs, in order, and so knows the real line numbers.
type totals struct {
	Summary
	line     uint64 // lines of the current source before this job
	noted    [remarks]Skip
	syntaxes uint64
	unsaid   int
	misfit   bool // a list has a structure that it is not read by
}

func (t *totals) add(j *job, emit func() error) error {
	if j.wholeErr != nil {
		return fmt.Errorf("%s: %w", j.source, errs.WithoutPath(j.wholeErr))
	}
	if j.first {
		t.line = 0
	}
	place := func(line int) string { return fmt.Sprintf("%s:%d", j.source, t.line+uint64(line)) }
	if want := &t.KeyFormat.DigestLen; *want == 0 {
		*want = j.DigestLen
	} else if j.digestAt > 0 && j.DigestLen != *want {
		return fmt.Errorf("%s: %w", place(j.digestAt), otherDigest(j.DigestLen, *want))
	}
	if j.hasWork() {
		if err := emit(); err != nil {
			return err
		}
	}
	switch {
	case j.err != nil:
		return fmt.Errorf("%s: %w", place(j.lines), j.err)
	case j.readErr != nil:
		return fmt.Errorf("%s: %w", place(j.lines+1), errs.WithoutPath(j.readErr))
	}
	for _, warning := range j.warnings {
		if len(t.Warnings) < maxWarnings {
			t.Warnings = append(t.Warnings, j.source+": "+warning)
		} else {
			t.unsaid++
		}
	}
	for r, noted := range j.noted {
		if t.noted[r].Count == 0 && noted.count > 0 {
			t.noted[r].First = place(noted.firstLine)
		}
		t.noted[r].Count += uint64(noted.count)
	}
	t.syntaxes, t.Subdomains, t.misfit = t.syntaxes|j.syntaxes, t.Subdomains || j.subdomains, t.misfit || j.misfit
	t.line += uint64(j.lines)
	t.Lines += uint64(j.lines)
	t.Keys += uint64(len(j.Keys))
	return nil
}

func (t *totals) summary(o *Options) Summary {
	if t.unsaid > 0 {
		t.Warnings = append(t.Warnings, fmt.Sprintf("%d more warnings about single lists are left out", t.unsaid))
	}
	for i, syntax := range keytext.Syntaxes {
		if t.syntaxes>>i&1 != 0 {
			t.Syntaxes = append(t.Syntaxes, syntax.Name)
		}
	}
	if odd := t.noted[notDomain]; odd.Count > 0 && o.guesses() && !o.Inherited && t.syntaxes == 1<<keytext.Names {
		t.Warnings = append(t.Warnings, fmt.Sprintf("%d lines (first at %s) are no domains, and were left out; if they are keys too, use --format lines", odd.Count, odd.First))
	}
	for i, skip := range t.noted {
		r := remark(i)
		skip.Reason, skip.Routine = remarkText[r], r < firstSurprise
		warning := fmt.Sprintf("%d keys (first at %s) %s", skip.Count, skip.First, skip.Reason)
		switch {
		case skip.Count == 0:
		case r < firstWarning:
			t.Skipped = append(t.Skipped, skip)
		case t.misfit && r <= ruleLikeKey: // that advice would not mend such a list
		case r >= firstLasting || o.Place != InLines:
			t.Warnings = append(t.Warnings, warning)
		default:
			t.Warnings = append(t.Warnings, warning+", and --format lines keeps them without this warning")
		}
	}
	return t.Summary
}
