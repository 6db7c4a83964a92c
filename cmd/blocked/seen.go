package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/keylist"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/option"
	"github.com/blocked/blocked/scalable"
)

// firstCapacity takes about 1 MiB at the default rate.
const firstCapacity = 200_000

// seenSet is the memory of dedup.
type seenSet interface {
	blocked.HashProber
	io.WriterTo
	record(hashes []uint64) error
	// forgets reports whether a line must be recorded each time that it is seen.
	forgets() bool
}

type forever struct{ *scalable.Filter }

func (forever) forgets() bool { return false }

func (f forever) record(hashes []uint64) error {
	_, err := f.TryAddHashBatch(hashes)
	if errors.Is(err, blocked.ErrFull) {
		return fmt.Errorf("%w; see --max-memory and --fp-rate", err)
	}
	return err
}

// openSeen loads the state, or makes an empty one. Flags that were not given take the state's values.
func (d *dedupFlags) openSeen(cmd *cobra.Command) (seen seenSet, hasher keyhash.Hasher, err error) {
	secret, err := d.secret.option()
	if err != nil {
		return nil, hasher, err
	}
	header, err := container.Header{}, fs.ErrNotExist
	if d.state != "" {
		header, _, err = peekFilter(d.state)
	}
	exists := err == nil
	if !exists && !errors.Is(err, fs.ErrNotExist) {
		return nil, hasher, err
	}
	hashing := []blocked.Option{secret, blocked.WithSeed(header.Hashing.Seed)}
	if d.ignoreCase || header.Hashing.IgnoreCase {
		hashing = append(hashing, blocked.WithIgnoreCase())
	}
	values, err := option.Parse(hashing, option.Hashing)
	if err != nil {
		return nil, hasher, err
	}
	if exists {
		seen, err = d.loadSeen(cmd, &header, hashing)
	} else {
		seen, err = d.newSeen(hashing)
	}
	return seen, keyhash.New(&values), err
}

func (d *dedupFlags) newSeen(hashing []blocked.Option) (seenSet, error) {
	if d.window > 0 {
		w := &windows{period: time.Duration(d.window), rate: float64(d.rate), options: hashing, maxBytes: uint64(d.maxMemory)}
		return w, w.grow(firstCapacity, w.rate/2)
	}
	f, err := scalable.New(firstCapacity, float64(d.rate), append(hashing, scalable.WithMaxBytes(uint64(d.maxMemory)))...)
	if err != nil {
		return nil, fmt.Errorf("%w; see --max-memory and --fp-rate", err)
	}
	return forever{f}, nil
}

func (d *dedupFlags) loadSeen(cmd *cobra.Command, h *container.Header, hashing []blocked.Option) (seenSet, error) {
	refuse := func(why string) error {
		return fmt.Errorf("%s %s; leave out the flag, or start another state file", d.state, why)
	}
	if format, _ := keyFormatOf(h.Metadata); format.Format != keylist.Lines || h.Kind != container.Scalable && !isWindowState(h) {
		return nil, fmt.Errorf("%s is a %s filter of %s, not a state that dedup saved", d.state, h.Kind, format)
	}
	if rate := totalRate(h); cmd.Flags().Changed("fp-rate") && float64(d.rate) < rate {
		return nil, refuse(fmt.Sprintf("was made for a rate of %g, and cannot keep a lower one", rate))
	}
	if h.Kind == container.Scalable {
		if d.window > 0 {
			return nil, refuse("was made without --window")
		}
		f, err := scalable.ReadFile(d.state, append(hashing, scalable.WithMaxBytes(uint64(d.maxMemory)))...)
		return forever{f}, err
	}
	if info, err := os.Stat(d.state); err == nil && uint64(info.Size()) > uint64(d.maxMemory)+windowsOverhead {
		return nil, fmt.Errorf("%s takes %s, and --max-memory is %s", d.state, mem.Size(uint64(info.Size())), mem.Size(uint64(d.maxMemory)))
	}
	w, err := readWindows(d.state, h, hashing)
	if err != nil {
		return nil, err
	}
	w.maxBytes = uint64(d.maxMemory)
	if d.window > 0 && time.Duration(d.window) != w.period {
		return nil, refuse(fmt.Sprint("was made with --window ", w.period))
	}
	return w, nil
}
