// Package query selects the lines whose keys some filters may contain.
package query

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/anyfilter"
	"github.com/blocked/blocked/internal/keylist"
	"github.com/blocked/blocked/internal/keytext"
	"github.com/blocked/blocked/internal/saved"
)

// ErrEnough says that a line was selected, and that StopAtFirst has ended the reading.
var ErrEnough = errors.New("enough")

// Query says which lines to select.
type Query struct {
	Filters Filters
	// Lists is what the user said of the queries' syntax. The rest follows from the filters' key format.
	Lists keylist.Options
	// Digest, if set, is looked up in place of each key.
	Digest      anyfilter.Digest
	Parents     bool
	Invert      bool
	StopAtFirst bool
	// Out, if set, gets the selected lines.
	Out io.Writer

	selected int
	warnings []string
}

// Run answers the keys, and then the sources. It returns how many lines it selected.
func (q *Query) Run(ctx context.Context, keys []string, sources []keylist.Source) (selected int, warnings []string, err error) {
	options, err := q.listOptions()
	if err != nil {
		return 0, nil, err
	}
	ending := "\n"
	if options.Zero {
		ending = "\x00"
	}
	for _, key := range keys {
		switch {
		case options.Place != keylist.InLines:
			return 0, nil, errors.New("--key gives one key, not a record, so it does not go with --column or --field")
		case key == "" || !options.Zero && strings.ContainsAny(key, "\r\n"):
			return 0, nil, fmt.Errorf("--key %q is not one line of text", key)
		}
	}
	if q.Lists == (keylist.Options{}) {
		err = q.answerKeys(keys)
	} else if len(keys) > 0 { // the flags make them lines of some list
		sources = append([]keylist.Source{keylist.TextSource("--key", strings.Join(keys, ending)+ending)}, sources...)
	}
	if err == nil && len(sources) > 0 {
		err = q.answerLists(ctx, sources, options)
	}
	return q.selected, q.warnings, err
}

// listOptions says how to read queries for the filters' key format. Nothing is detected.
func (q *Query) listOptions() (keylist.Options, error) {
	o, filter := q.Lists, q.Filters.format()
	o.Use = keylist.Queries
	switch {
	case q.Digest != "" && (q.Parents || o.Type == keytext.Digest):
		return o, errors.New("--digest and --sha1 hash plain text, so they do not go with --parents or --format hashes")
	case q.Digest != "":
		_, err := q.matchKey(q.Filters[0], "")
		if errors.Is(err, blocked.ErrIncompatible) {
			err = fmt.Errorf("--digest %s needs a filter of such digests: %w", q.Digest, err)
		}
		return o, err
	case q.Parents && filter.Type == keytext.Digest:
		return o, fmt.Errorf("--parents needs a filter of domains, and this one has %s", filter)
	}
	return o.For(filter)
}

func (q *Query) answerKeys(keys []string) error {
	for i, key := range keys {
		key = string(keytext.TrimBOM([]byte(key)))
		matches, err := q.matchAny(key)
		reason := strings.TrimPrefix(fmt.Sprint(err), blocked.ErrInvalid.Error()+": ")
		switch {
		case errors.Is(err, blocked.ErrInvalid) && strings.TrimSpace(key) == "": // as an empty line of a list
		case errors.Is(err, blocked.ErrInvalid) && q.Filters[0].Format.Type != keytext.Digest:
			q.warnings = append(q.warnings, fmt.Sprintf("not checked: --key:%d: %s", i+1, reason))
		case errors.Is(err, blocked.ErrInvalid):
			return fmt.Errorf("--key:%d: %s; to look up the digest of a text, use --sha1 or --digest", i+1, reason)
		case err != nil:
			return err
		case matches != q.Invert:
			if err := q.emit(1, []byte(key+"\n")); err != nil {
				return err
			}
		}
	}
	return nil
}

func (q *Query) matchAny(key string) (matches bool, err error) {
	for i := 0; i < len(q.Filters) && !matches && err == nil; i++ {
		matches, err = q.matchKey(q.Filters[i], key)
	}
	return matches, err
}

func (q *Query) matchKey(f *saved.Filter, key string) (matches bool, err error) {
	err = f.Use(func() (err error) {
		switch {
		case q.Digest != "":
			matches, err = f.MatchDigest(q.Digest, key)
		case q.Parents:
			matches, err = f.MatchParents(key)
		default:
			matches, err = f.Match(key)
		}
		return err
	})
	return matches, err
}

func (q *Query) answerLists(ctx context.Context, sources []keylist.Source, o keylist.Options) error {
	lists, err := keylist.Open(ctx, sources, o)
	if err != nil {
		return err
	}
	defer lists.Close()
	summary, err := keylist.Scan(lists, q.selectLines, func(_ *keylist.Batch, s *selection) error {
		if s.err != nil {
			return s.err
		}
		return q.emit(s.lines, s.text)
	})
	q.warnings = append(q.warnings, summary.Warnings...)
	if skips := summary.DescribeSkips(false); skips != "" {
		q.warnings = append(q.warnings, "not checked: "+skips)
	}
	return err
}

func (q *Query) emit(lines int, text []byte) (err error) {
	q.selected += lines
	switch {
	case q.StopAtFirst && lines > 0:
		return ErrEnough
	case q.Out != nil && len(text) > 0:
		_, err = q.Out.Write(text)
	}
	return err
}
