package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked/anyfilter"
	"github.com/blocked/blocked/internal/query"
	"github.com/blocked/blocked/internal/saved"
)

type checkFlags struct {
	lists                listFlags
	secret               secretFile
	keys, filters        []string
	invert, count, quiet bool
	digest               string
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
  blocked check pwned.blk --digest sha1 passwords.txt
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
	flags.BoolVar(&c.sha1, "sha1", false, "the same as --digest sha1")
	flags.StringVar(&c.digest, "digest", "", "look up each line's digest by the function `NAME`: sha1, sha256, md5 or ntlm")
	completeWith(cmd, "digest", "sha1", "sha256", "md5", "ntlm")
	flags.BoolVar(&c.noVerify, "no-verify", false, "start at once, without reading the whole filter to check its checksum")
	return cmd
}

func (c *checkFlags) run(cmd *cobra.Command, args []string) error {
	out, paths := cmd.OutOrStdout(), append([]string{args[0]}, c.filters...)
	err := cmp.Or(refusePrintingTo(out, "a filter being read", paths...), refusePrintingTo(out, "the secret's file", string(c.secret)))
	if err != nil && !c.quiet {
		return err
	}
	secret, err := c.secret.option()
	if err != nil {
		return err
	}
	filters, err := query.OpenFilters(paths, secret, !c.noVerify)
	if err != nil {
		return err
	}
	defer filters.Close()
	q, err := c.query(out, filters)
	if err != nil {
		return err
	}
	in := new(inputs)
	if len(c.keys) == 0 || len(args) > 1 {
		in, err = queryInputs(args[1:], cmd.InOrStdin())
		if err != nil {
			return err
		}
	}
	if err := refuseFeedback(q.Out, in); err != nil {
		return err
	}

	selected, warnings, err := q.Run(cmd.Context(), c.keys, in.sources)
	if errors.Is(err, syscall.EPIPE) || errors.Is(err, query.ErrEnough) {
		return nil
	} else if err != nil {
		return err
	}
	if !c.quiet {
		warn(cmd, append(in.warnings, warnings...)...)
	}
	if c.count && !c.quiet {
		if _, err := fmt.Fprintln(out, selected); err != nil {
			return err
		}
	}
	if selected == 0 {
		return errNoMatch
	}
	return nil
}

func (c *checkFlags) query(out io.Writer, filters query.Filters) (q query.Query, err error) {
	q = query.Query{Filters: filters, Parents: c.parents, Invert: c.invert, StopAtFirst: c.quiet}
	if !c.count && !c.quiet {
		q.Out = out
	}
	q.Digest = anyfilter.Digest(strings.ReplaceAll(strings.ToLower(c.digest), "-", ""))
	if c.sha1 && q.Digest != "" && q.Digest != anyfilter.SHA1 {
		return q, errors.New("--sha1 contradicts --digest")
	} else if c.sha1 {
		q.Digest = anyfilter.SHA1
	}
	q.Lists, err = c.lists.parse()
	return q, err
}

func queryInputs(paths []string, stdin io.Reader) (*inputs, error) {
	for _, path := range paths {
		if _, err := saved.Peek(path); err == nil {
			return nil, fmt.Errorf("%s is a filter, not a list of queries; name further filters with --filter", path)
		}
	}
	return newInputs(paths, stdin)
}
