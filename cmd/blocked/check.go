package main

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked/internal/keylist"
)

type checkFlags struct {
	lists                listFlags
	secret               secretFile
	keys, filters        []string
	invert, count, quiet bool
	parents, sha1        bool
	noVerify             bool
}

func newCheckCommand() *cobra.Command {
	var c checkFlags
	cmd := &cobra.Command{
		Use:   "check FILTER [FILE...]",
		Short: "Print the lines whose key a filter may contain",
		Long: "Print, unchanged and in order, the lines whose key the filter may contain. The exit\n" +
			"status is 0 if a line was selected, 1 if none was, and 2 after an error. Queries are\n" +
			"read in the filter's own key format; lines with no key are never selected.\n\n" + inputsHelp,
		Example: `  blocked check ads.blk --key ads.example --parents
  blocked check pwned.blk --sha1 passwords.txt
  blocked check seen.blk -v urls.txt                 # the lines that are surely not in it
  blocked check ads.blk --filter malware.blk -c names.txt`,
		Args: needsFilter,
		RunE: c.run,
	}
	flags := cmd.Flags()
	c.lists.add(cmd, "the filter's key format")
	c.secret.addFlag(cmd)
	flags.StringArrayVarP(&c.keys, "key", "k", nil, "check `KEY`, and read standard input only if - is named; may be repeated")
	flags.StringArrayVarP(&c.filters, "filter", "f", nil, "also match the keys of `FILTER`; may be repeated")
	flags.BoolVarP(&c.invert, "invert-match", "v", false, "select the lines that do not match")
	flags.BoolVarP(&c.count, "count", "c", false, "print only how many lines were selected")
	flags.BoolVarP(&c.quiet, "quiet", "q", false, "print nothing, and stop at the first selected line")
	flags.BoolVar(&c.parents, "parents", false, "also try each parent of a domain")
	flags.BoolVar(&c.sha1, "sha1", false, "look up the SHA-1 digest of each line")
	flags.BoolVar(&c.noVerify, "no-verify", false, "start at once, without reading the whole filter to check its checksum")
	return cmd
}

// errEnough stops the reading once more lines could change nothing.
var errEnough = errors.New("enough")

func (c *checkFlags) run(cmd *cobra.Command, args []string) error {
	m := matcher{checkFlags: c}
	defer m.close()
	if err := m.open(append([]string{args[0]}, c.filters...)); err != nil {
		return err
	}
	options, err := c.queryOptions(m.filters[0].format)
	if err != nil {
		return err
	}
	sources, err := c.sources(args[1:], cmd.InOrStdin(), options.Format)
	if err != nil {
		return err
	}

	selected := 0
	summary, err := keylist.Scan(cmd.Context(), sources, options, m.match, func(_ *keylist.Batch, r *matchResult) (err error) {
		selected += r.selected
		if r.err != nil {
			return r.err
		}
		if len(r.text) > 0 {
			_, err = cmd.OutOrStdout().Write(r.text)
		}
		if c.quiet && selected > 0 || errors.Is(err, syscall.EPIPE) {
			return errEnough
		}
		return err
	})
	if errors.Is(err, errEnough) {
		return nil
	} else if err != nil {
		return err
	}
	warn(cmd, summary.Warnings...)
	if skips := describeSkips(summary.Skipped, false); skips != "" && !c.quiet {
		warn(cmd, "not checked: "+skips)
	}
	if c.count && !c.quiet {
		if _, err := fmt.Fprintln(cmd.OutOrStdout(), selected); err != nil {
			return err
		}
	}
	if selected == 0 {
		return errNoMatch
	}
	return nil
}

// queryOptions says how to read queries for a filter of that key format. Nothing is detected.
func (c *checkFlags) queryOptions(filter keyFormat) (keylist.Options, error) {
	o, err := c.lists.parse()
	if err != nil {
		return o, err
	}
	o.KeepText = true
	if filter.recorded && !c.sha1 {
		o.As, o.DigestLen = filter.Format, filter.digestLen
	}
	switch {
	case c.sha1 && filter.recorded && (filter.Format != keylist.Hashes || filter.digestLen != 0 && filter.digestLen != sha1.Size):
		return o, fmt.Errorf("--sha1 needs a filter of SHA-1 digests, and this one has %s", filter)
	case c.sha1 && (c.parents || o.Format == keylist.Hashes):
		return o, errors.New("--sha1 hashes plain lines or cells, so it does not go with --parents or --format hashes")
	case c.parents && filter.Format == keylist.Hashes:
		return o, fmt.Errorf("--parents needs a filter of domains, and this one has %s", filter)
	case filter.recorded && o.Format.Keys() != keylist.Lines && o.Format != keylist.Detect && (o.Format == keylist.Hashes) != (filter.Format == keylist.Hashes) && !c.sha1:
		return o, fmt.Errorf("queries in the format %s cannot match a filter of %s", o.Format, filter)
	case o.Format == keylist.Detect && c.sha1:
		o.Format = keylist.Lines
	case o.Format == keylist.Detect:
		o.Format = filter.Format
	}
	return o, nil
}

// sources returns the keys given by flag as one list, and then the files.
func (c *checkFlags) sources(paths []string, stdin io.Reader, format keylist.Format) (sources []keylist.Source, err error) {
	if len(c.keys) > 0 {
		if format == keylist.CSV {
			return nil, errors.New("--key gives one key, not a table, so it does not go with --column")
		}
		for _, key := range c.keys {
			if key == "" || strings.ContainsAny(key, "\r\n") {
				return nil, fmt.Errorf("--key %q is not one line of text", key)
			}
		}
		sources = append(sources, keylist.Source{Name: "--key", Open: func() (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader(strings.Join(c.keys, "\n") + "\n")), nil
		}})
		if len(paths) == 0 {
			return sources, nil
		}
	}
	for _, path := range paths {
		if _, _, err := peekFilter(path); err == nil {
			return nil, fmt.Errorf("%s is a filter, not a list of queries; name further filters with --filter", path)
		}
	}
	in, err := newInputs(paths, stdin)
	if err != nil {
		return nil, err
	}
	return append(sources, in.sources...), nil
}
