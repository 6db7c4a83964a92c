package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked/internal/osfile"
)

// interruptible returns a context that a signal to stop cancels, so that a command can clean up.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Asking for a signal that nohup has turned off would turn it on again.
	if hangUp := syscall.Signal(1); !signal.Ignored(hangUp) {
		signals = append(signals, hangUp)
	}
	return signal.NotifyContext(cmd.Context(), signals...)
}

// addOutputFlag adds -o. Call checkOutput before any long work.
func addOutputFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVarP(path, "output", "o", "", "write the filter to the file `OUT`")
}

func checkOutput(path string) error {
	if path == "" || path == "-" {
		return errors.New("name the file to write with -o OUT")
	}
	return osfile.CheckWritable(path)
}

// isAt reports whether path names the file.
func isAt(file os.FileInfo, path string) bool {
	named, err := os.Stat(path)
	return err == nil && os.SameFile(file, named)
}

// save writes a filter atomically. If ctx ends first, the old file stays.
func save(ctx context.Context, path string, filter io.WriterTo) error {
	return osfile.WriteAtomic(path, func(w io.Writer) error {
		_, err := filter.WriteTo(cancellable{ctx, w})
		return err
	})
}

type cancellable struct {
	ctx context.Context
	w   io.Writer
}

func (c cancellable) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(p)
}
