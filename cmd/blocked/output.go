package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked/internal/osfile"
	"github.com/blocked/blocked/internal/saved"
)

// interruptible returns a context that a signal to stop cancels, so that a command can clean up.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	return untilSignal(cmd.Context())
}

func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	// Go's runtime takes over SIGTERM before main starts, and does not tell whether it was ignored.
	signals := []os.Signal{syscall.SIGTERM}
	const hangUp = syscall.Signal(1) // which not every platform names
	for _, s := range []os.Signal{os.Interrupt, hangUp} {
		// Asking for a signal that nohup or a shell's & has turned off would turn it on again.
		if !signal.Ignored(s) {
			signals = append(signals, s)
		}
	}
	return signal.NotifyContext(ctx, signals...)
}

// addOutputFlag adds -o. Call checkOutput before any long work.
func addOutputFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVarP(path, "output", "o", "", "write the filter to the file `OUT`")
}

func checkOutput(path string) error {
	if err := checkOutputName(path); err != nil {
		return err
	}
	// Its writer would replace the new filter, or the next one would take the journal's keys for this filter's.
	return cmp.Or(saved.RefuseJournal(path), osfile.CheckWritable(path))
}

func checkOutputName(path string) error {
	if path == "" || path == "-" {
		return errors.New("name the file to write with -o OUT")
	}
	if isAt(fileBehind(os.Stderr), path) {
		return fmt.Errorf("the output %s is also standard error, whose messages would be lost", path)
	}
	return nil
}

// fileBehind returns the regular file that out writes to, or nil.
func fileBehind(out io.Writer) os.FileInfo {
	if file, ok := out.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info
		}
	}
	return nil
}

// refusePrintingTo returns an error if out writes to one of the files, which printing would damage.
func refusePrintingTo(out io.Writer, role string, paths ...string) error {
	printed := fileBehind(out)
	for _, path := range paths {
		if isAt(printed, path) {
			return fmt.Errorf("standard output is also %s (%s)", role, path)
		}
	}
	return nil
}

// refuseFeedback returns an error if out writes to one of the lists, which might then never end.
func refuseFeedback(out io.Writer, in *inputs) error {
	const role = "a list being read"
	printed := fileBehind(out)
	if printed == nil {
		return nil
	}
	for i, source := range in.sources {
		if os.SameFile(printed, in.files[i]) {
			return fmt.Errorf("standard output is also %s (%s)", role, source.Name)
		}
		for _, entry := range source.Entries {
			if path := filepath.Join(source.Name, entry); isAt(printed, path) {
				return fmt.Errorf("standard output is also %s (%s)", role, path)
			}
		}
	}
	return nil
}

// isAt reports whether path names the file, which may be nil.
func isAt(file os.FileInfo, path string) bool {
	if file == nil {
		return false
	}
	named, err := os.Stat(path)
	return err == nil && os.SameFile(file, named)
}

// save writes a filter atomically. If ctx ends first, the old file stays.
func save(ctx context.Context, path string, filter io.WriterTo) error {
	return osfile.WriteAtomic(path, osfile.Until(ctx, filter))
}

func waitingFor(path string) string { return "waiting for another program that is changing " + path }
