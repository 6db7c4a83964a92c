// Package keylist reads lists of keys as people have them: compressed or not, in
// several encodings and formats. It never drops or changes a key without reporting it.
package keylist

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/keytext"
	"github.com/blocked/blocked/internal/mem"
)

// MaxLine is the limit on a line, or a table's row, without its ending.
const MaxLine = keytext.MaxLine

var errLineTooLong = fmt.Errorf("the line is longer than the limit of %d MiB", MaxLine>>20)

// Format is the syntax of a list.
type Format uint8

// The formats. docs/command.md describes them.
const (
	Detect Format = iota
	Lines
	Domains
	CSV
	Hashes
)

var formatNames = []string{"auto", "lines", "domains", "csv", "hashes"}

func (f Format) String() string { return formatNames[f] }

// Keys returns the type of the keys that a list gives.
func (f Format) Keys() keytext.Type {
	return map[Format]keytext.Type{Domains: keytext.Domain, Hashes: keytext.Digest}[f]
}

// FormatFor is the reverse of Keys.
func FormatFor(keys keytext.Type) Format {
	return [...]Format{keytext.Text: Lines, keytext.Domain: Domains, keytext.Digest: Hashes}[keys]
}

// ParseFormat is the reverse of String.
func ParseFormat(name string) (Format, error) {
	if i := slices.Index(formatNames, name); i >= 0 {
		return Format(i), nil
	}
	return Detect, fmt.Errorf("unknown format %q; the formats are lines, domains, csv and hashes", name)
}

// Source is one list.
type Source struct {
	Name string
	Open func() (io.ReadCloser, error)
}

// TextSource returns a list that is in memory.
func TextSource(name, text string) Source {
	return Source{name, func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }}
}

// Options say how to read lists.
type Options struct {
	Format Format
	// Column is a table's column, by name or by number from 1.
	Column   string
	NoHeader bool
	// Delimiter separates a table's cells. If it is 0, it is detected.
	Delimiter byte
	// Trim drops the blanks round a line or cell, and Comments skips lines that start with #.
	Trim, Comments bool
	// As is the type of key that each line or cell is.
	As keytext.Type
	// DigestLen is the length that digests must have. If it is 0, the first one sets it.
	DigestLen int
	// KeepText marks the lists as queries, and fills Batch.Lines.
	KeepText bool
	// KeepEmpty makes an empty line the empty key.
	KeepEmpty bool
}

// Batch is the keys of some lines. Its memory is reused.
type Batch struct {
	Keys [][]byte
	// Lines has the lines that gave a key.
	Lines []Line
}

// Hashes returns the hashes of the keys, in buf's memory if that is enough.
func (b *Batch) Hashes(hasher *keyhash.Hasher, buf []uint64) []uint64 {
	return hasher.Fill(mem.Resized(buf, len(b.Keys)), &keyhash.Keys{Bytes: b.Keys}, 0)
}

// AppendLine appends a line as it came, and ends it if the input did not.
func AppendLine(out, line []byte) []byte {
	out = append(out, line...)
	if !bytes.HasSuffix(line, []byte("\n")) && !bytes.HasSuffix(line, []byte("\r")) {
		out = append(out, '\n')
	}
	return out
}

// Line is a line, or a table's row, with its ending. Its keys end at Keys[End], and start where those of the line before end.
type Line struct {
	Text []byte
	End  int
}

// Summary is what a scan has read.
type Summary struct {
	Format      Format
	DigestLen   int
	Lines, Keys uint64
	Skipped     []Skip
	Warnings    []string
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

// Skip counts the lines that gave no key for one reason.
type Skip struct {
	Reason string
	Count  uint64
	// First names the file and the line.
	First string
	// Routine is true if nobody would have expected a key.
	Routine bool
}

// remark is something to report about a line: why it was skipped, or what is odd about its key.
type remark uint8

const (
	emptyLine remark = iota
	commentLine
	localName
	headerRow
	titleRow
	emptyCell
	shortRow
	exceptionRule
	optionsRule
	notDomain
	paddedKey
	commentLikeKey
	footerLikeKey
	binaryKey
	multilineKey
	cutKey
	remarks // how many there are

	firstSurprise = titleRow
	firstWarning  = paddedKey
)

var remarkText = [remarks]string{
	"empty", "comments", "local names", "header rows", "rows above the header", "empty cells", "rows without the column",
	"exception rules", "rules with options", "not plain domains",
	"have blanks round them, which were kept; --trim drops them",
	"look like comments, and were kept; --skip-comments drops them",
	"are in rows that are short or start with \"Total\", and were kept; remove any that are a footer",
	"have zero bytes, as UTF-16 without its mark and binary files do, and were kept as they are",
	"span lines, and were kept; look for a stray quote",
	"were cut at a #, as if a comment began there",
}
