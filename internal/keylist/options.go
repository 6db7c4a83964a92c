package keylist

import (
	"errors"
	"fmt"
	"strings"

	"github.com/blocked/blocked/internal/keytext"
)

// Place is where in a list the keys lie.
type Place uint8

// The places.
const (
	InLines Place = iota
	InColumn
	InField
)

// Use is what a list is read for.
type Use uint8

// The uses.
const (
	// Keys go into a filter. Their syntax is detected, and what is odd about it reported.
	Keys Use = iota
	// Queries are answered as they come, so nothing is detected but a table's layout.
	Queries
	// Records are printed whole, also those that have no key. An empty line is a key.
	Records
)

// Options say how to read lists. The zero Options detect everything.
type Options struct {
	Use   Use
	Place Place
	Type  keytext.Type
	// TypeGiven is true if the user chose Type. Inherited is true if a filter's keys did.
	TypeGiven, Inherited bool
	// DigestLen is the length that digests must have. If it is 0, the first one sets it.
	DigestLen int

	// Column is a table's column, by name or by number from 1.
	Column             string
	NoHeader, NoQuotes bool
	// Delimiter separates a table's cells. A blank stands for any run of blanks. If it is 0, it is detected.
	Delimiter byte
	// Field is a path into a line of JSON, with dots between its names.
	Field string

	// Zero makes a zero byte end a line, and nothing else.
	Zero bool
	// Trim drops the blanks round a key, and Comments skips lines that start with #.
	Trim, Comments bool
	// MinCount skips the digests whose count is lower.
	MinCount uint64

	alsoTrimmed bool // a query is tried with its blanks and without
	lenient     bool // a query that is no domain is probed as it is
}

// FormatNames are the values of --format. Three name a type of key, and two a place.
var FormatNames = []string{"lines", "domains", "hashes", "csv", "jsonl"}

// SetFormat applies the flag --format, which may be empty, and checks it against the other options.
func (o *Options) SetFormat(name string) error {
	isTable := o.Column != "" || o.NoHeader || o.NoQuotes || o.Delimiter != 0 || name == "csv"
	isJSON := o.Field != "" || name == "jsonl"
	switch name {
	case "", "auto", "csv", "jsonl":
	case "lines":
		o.TypeGiven = true
	case "domains":
		o.Type, o.TypeGiven = keytext.Domain, true
	case "hashes":
		o.Type, o.TypeGiven = keytext.Digest, true
	default:
		return fmt.Errorf("unknown format %q; the formats are %s", name, strings.Join(FormatNames, ", "))
	}
	switch {
	case isTable && isJSON:
		return errors.New("--field is for JSON, and does not go with the flags for tables")
	case isTable:
		o.Place = InColumn
	case isJSON:
		o.Place = InField
	}
	return nil
}

// For returns the options for lists whose keys must be those of a filter of that format.
func (o Options) For(filter keytext.Format) (Options, error) {
	if !filter.Recorded {
		return o, nil
	}
	switch {
	case o.TypeGiven && o.Type != keytext.Text && (o.Type == keytext.Digest) != (filter.Type == keytext.Digest):
		return o, fmt.Errorf("keys in the format %s cannot match a filter of %s", o.Type, filter)
	case o.TypeGiven && o.Type == keytext.Domain: // names can be looked up in a filter of lines
		return o, nil
	}
	o.lenient = o.Use == Queries && (o.TypeGiven || o.Place != InLines)
	o.Type, o.DigestLen, o.Inherited = filter.Type, filter.DigestLen, true
	o.alsoTrimmed = o.Use == Queries && filter.Trim == keytext.TrimSome && !o.Trim
	o.Trim = o.Trim || filter.Trim == keytext.TrimAll
	return o, nil
}

// Detects reports whether the lists themselves decide what their keys are.
func (o *Options) Detects() bool {
	return o.Use == Keys && o.Place == InLines && !o.TypeGiven && !o.Inherited
}

// guesses reports whether the user has left the type open, and should hear of what speaks against it.
func (o *Options) guesses() bool { return o.Use == Keys && !o.TypeGiven }

// formatName is the value of --format that stands for the options.
func (o *Options) formatName() string {
	if o.Type == keytext.Text {
		return [...]string{InLines: "lines", InColumn: "csv", InField: "jsonl"}[o.Place]
	}
	return o.Type.String()
}
