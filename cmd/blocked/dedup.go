package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/keylist"
)

type dedupFlags struct {
	secret     secretFile
	rate       rateValue
	window     durationValue
	maxMemory  sizeValue
	state      string
	ignoreCase bool
}

func newDedupCommand() *cobra.Command {
	d := dedupFlags{rate: 1e-6, maxMemory: 4 << 30}
	cmd := &cobra.Command{
		Use:   "dedup [FILE...]",
		Short: "Print each line the first time it is seen",
		Long: "Print each line the first time it is seen, in 5 to 10 bytes of memory for each.\n\n" +
			"IT DROPS SOME NEW LINES: each is taken for a repeat with a chance of up to --fp-rate,\n" +
			"one in a million by default. Where no line may be lost, use sort -u or awk.\n\n" +
			"No FILE, or -, means standard input. Files may be compressed with gzip or zstd. Lines\n" +
			"end in LF, CRLF or CR, and are compared without their ending.",
		Example: `  blocked dedup urls.txt
  tail -f app.log | blocked dedup --window 10m   # print a line again after 10 quiet minutes
  blocked dedup --state seen.blk today.txt       # only the lines that no earlier run printed`,
		RunE: d.run,
	}
	flags := cmd.Flags()
	d.secret.addFlag(cmd)
	flags.Var(&d.rate, "fp-rate", "drop at most the share `P` of the new lines")
	flags.Var(&d.window, "window", "forget a line that is not seen for a `TIME`, such as 90s, 1h or 7d (at the latest, for 1.5 times that)")
	flags.Var(&d.maxMemory, "max-memory", "stop with an error rather than let the filter grow past `SIZE`, such as 500MB or 2GiB")
	flags.StringVar(&d.state, "state", "", "carry on from `FILE`, if it exists, and save it at the end, also after an error or an interrupt")
	flags.BoolVar(&d.ignoreCase, "ignore-case", false, "make A to Z equal to a to z")
	return cmd
}

func (d *dedupFlags) run(cmd *cobra.Command, paths []string) error {
	in, err := newInputs(paths, cmd.InOrStdin())
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("state") {
		if d.state == "" || d.state == "-" {
			return errors.New("--state must name a file")
		}
		if writesTo(cmd.OutOrStdout(), d.state) {
			return fmt.Errorf("%s is also the output, which saving it would discard", d.state)
		}
		if err := cmp.Or(in.refuseAsOutput(d.state), d.secret.refuseAsOutput(d.state), checkOutput(d.state)); err != nil {
			return err
		}
		// By default a closed pipe ends the process, before it can save.
		signal.Ignore(syscall.Signal(13)) // SIGPIPE, which not every platform names
	}
	seen, hasher, err := d.openSeen(cmd)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()

	_, err = keylist.Scan(ctx, in.sources, keylist.Options{Format: keylist.Lines, KeepText: true, KeepEmpty: true},
		func(batch *keylist.Batch, c *candidates) { c.collect(&hasher, batch) },
		func(batch *keylist.Batch, c *candidates) error { return c.print(ctx, cmd.OutOrStdout(), batch, seen) })
	if errors.Is(err, syscall.EPIPE) {
		err = nil
	}
	if d.state == "" {
		return err
	}
	// A second interrupt gives up the save, and leaves the old state.
	saving, stopSaving := interruptible(cmd)
	defer stopSaving()
	if saveErr := save(saving, d.state, seen); saveErr != nil {
		return fmt.Errorf("the state was not saved, so the next run repeats this one's lines: %s", errors.Join(saveErr, err).Error())
	}
	return err
}

func writesTo(out io.Writer, path string) bool {
	file, ok := out.(*os.File)
	if !ok {
		return false
	}
	opened, err := file.Stat()
	return err == nil && isAt(opened, path)
}

// candidates is the distinct lines of one batch, and buffers that the next batch reuses.
type candidates struct {
	hashes []uint64
	lines  []int32 // the index of each in the batch

	slots []int32 // a set of hashes by linear probing: an index into hashes, plus 1
	found []bool
	text  []byte
	ends  []int // for each candidate, how much of text must be written before it is recorded
}

func (c *candidates) collect(hasher *keyhash.Hasher, batch *keylist.Batch) {
	all := hasher.Fill(resized(c.hashes, len(batch.Keys)), &keyhash.Keys{Bytes: batch.Keys}, 0)
	c.hashes, c.lines, c.slots = all[:0], c.lines[:0], resized(c.slots, 4<<bits.Len(uint(len(all))))
	clear(c.slots)
	mask := uint64(len(c.slots) - 1)
	for line, hash := range all {
		at := hash & mask
		for c.slots[at] != 0 && c.hashes[c.slots[at]-1] != hash {
			at = (at + 1) & mask
		}
		if c.slots[at] == 0 {
			c.hashes, c.lines = append(c.hashes, hash), append(c.lines, int32(line))
			c.slots[at] = int32(len(c.hashes))
		}
	}
}

// print writes the new lines, and only then records them.
func (c *candidates) print(ctx context.Context, out io.Writer, batch *keylist.Batch, seen seenSet) error {
	c.found, c.ends, c.text = resized(c.found, len(c.hashes)), c.ends[:0], c.text[:0]
	seen.ContainsHashBatch(c.hashes, c.found)
	record, renews := c.hashes[:0], seen.forgets()
	for i, hash := range c.hashes {
		if !c.found[i] {
			c.text = appendLine(c.text, batch.Lines[c.lines[i]].Text)
		}
		if !c.found[i] || renews {
			record, c.ends = append(record, hash), append(c.ends, len(c.text))
		}
	}
	written, err := writeUnlessStuck(ctx, out, c.text)
	for len(record) > 0 && c.ends[len(record)-1] > written {
		record = record[:len(record)-1]
	}
	return cmp.Or(seen.record(record), err)
}

// writeUnlessStuck gives up soon after ctx ends, since a pipe that nobody reads would hold it for ever.
func writeUnlessStuck(ctx context.Context, w io.Writer, text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	var (
		n    int
		err  error
		done = make(chan struct{})
	)
	go func() {
		n, err = w.Write(text)
		close(done)
	}()
	select {
	case <-done:
	case <-ctx.Done():
		select {
		case <-done:
		case <-time.After(time.Second):
			return 0, ctx.Err()
		}
	}
	return n, err
}
