package window

// A growing filter is saved as its parts, the oldest first, each as a whole container.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/option"
)

// maxParts is a limit of the file format.
const maxParts = 32

// WriteTo writes the filter to w, with the promise of [Filter.WriteTo].
func (f *Growing) WriteTo(w io.Writer) (int64, error) {
	f.base.Live()
	f.series.Lock()
	f.series.dropEmpty()
	parts := f.series.parts
	f.series.Unlock()

	pairs, err := f.label(f.Metadata(), len(parts))
	if err != nil {
		return 0, err
	}
	out := container.CountingWriter{W: w}
	for _, part := range parts {
		labelled := part.core
		labelled.base.Metadata = pairs
		if _, err := labelled.WriteTo(&out); err != nil {
			return out.N, err
		}
	}
	return out.N, nil
}

// label returns the metadata that each of so many parts is saved with.
func (f *Growing) label(pairs container.Metadata, parts int) (container.Metadata, error) {
	all := pairs.Copy()
	all[container.MetaTotalRate], all[container.MetaParts] = strconv.FormatFloat(f.base.Rate, 'g', -1, 64), strconv.Itoa(parts)
	return container.NewMetadata(all)
}

// checkMetadata refuses pairs that a save would overwrite, or might have no room for.
func (f *Growing) checkMetadata(pairs map[string]string) error {
	for _, key := range []string{container.MetaTotalRate, container.MetaParts} {
		if _, given := pairs[key]; given {
			return fmt.Errorf("%w: a growing window sets the metadata key %q itself", blocked.ErrInvalid, key)
		}
	}
	if _, err := f.label(pairs, maxParts); err != nil {
		return fmt.Errorf("%w (with the two pairs that a growing window adds)", err)
	}
	return nil
}

// savedSize is at least what WriteTo writes, unless the filter changes first.
func (f *Growing) savedSize() (size uint64) {
	pairs, _ := f.label(f.Metadata(), maxParts) // WriteTo reports the error
	for _, part := range f.parts() {
		header := part.header()
		header.Metadata = pairs
		size += header.FileSize()
	}
	return size
}

// ReadGrowing loads one saved [Growing] filter from r, such as a state of blocked dedup --window, and verifies it.
// It reads not a byte past the filter's end. If r is at its end already, the error also matches [io.EOF].
func ReadGrowing(r io.Reader, opts ...blocked.Option) (*Growing, error) {
	f, _, err := readGrowing(r, opts)
	return f, err
}

// ReadGrowingFile is [ReadGrowing] for a file that holds one filter and nothing else.
func ReadGrowingFile(path string, opts ...blocked.Option) (*Growing, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	f, err := readGrowingAlone(file, opts)
	return f, container.WithPath(path, err)
}

func readGrowingAlone(r io.Reader, opts []blocked.Option) (*Growing, error) {
	f, _, err := readGrowing(r, opts)
	if err == nil {
		err = container.ExpectEnd(r)
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

func readGrowing(r io.Reader, opts []blocked.Option) (_ *Growing, consumed int64, _ error) {
	l := growingLoader{Growing: Growing{series: new(series)}, want: 1}
	parts := container.Codec[core]{Kind: container.Window, Options: option.Clock | option.MaxBytes, Describe: l.describe, Fill: (*core).fill}
	for s := l.series; len(s.parts) < l.want; {
		part, n, err := parts.Read(r, opts)
		consumed += n
		if errors.Is(err, io.EOF) && len(s.parts) > 0 {
			err = fmt.Errorf("%w: it has %d parts, and should have %d: %w", blocked.ErrTruncated, len(s.parts), l.want, io.ErrUnexpectedEOF)
		}
		if err != nil {
			return nil, consumed, err
		}
		s.parts = append(s.parts, &Filter{part})
	}
	return &l.Growing, consumed, nil
}

// growingLoader takes the whole filter's settings from the first part, and holds the others to them.
type growingLoader struct {
	Growing
	want int
}

func (l *growingLoader) describe(h *container.Header, base container.Base, v *option.Values) (core, error) {
	part, err := describe(h, base, v)
	if err != nil {
		return part, err
	}
	rate, growing := h.TotalRate()
	count, _ := strconv.Atoi(cmp.Or(h.Metadata[container.MetaParts], "1"))
	size := l.series.bytes() + h.PayloadLen - min(h.PayloadLen, h.Params[0]*new(container.Header).FileSize())
	switch first := len(l.series.parts) == 0; {
	case first && !growing:
		return part, fmt.Errorf("%w: this window has a fixed capacity; load it with Read", blocked.ErrKind)
	case count < 1 || count > maxParts:
		return part, container.Corrupt("it gives the number of its parts as %.20q", h.Metadata[container.MetaParts])
	case v.MaxBytes > 0 && size > v.MaxBytes:
		return part, fmt.Errorf("%w: it takes at least %d bytes, and the cap is %d", blocked.ErrTooLarge, size, v.MaxBytes)
	case first:
		l.base, l.period, l.settings, l.want = base, part.period, settingsOf(v), count
		pairs := h.Metadata.Copy()
		delete(pairs, container.MetaTotalRate)
		delete(pairs, container.MetaParts)
		l.base.Rate, l.base.Metadata = rate, container.ShareMetadata(pairs)
	case base.Spec != l.base.Spec || part.period != l.period || rate != l.base.Rate || count != l.want:
		return part, container.Corrupt("part %d does not belong with the first", len(l.series.parts))
	case base.Rate >= l.series.parts[len(l.series.parts)-1].base.Rate:
		// A repeated part stands for a lost one, and growth halves the rate of the last.
		return part, container.Corrupt("part %d is repeated, or out of order", len(l.series.parts))
	}
	return part, nil
}

// kept returns the options that a load into f inherits from it.
func (f *Growing) kept() []blocked.Option {
	opts := []blocked.Option{f.base.SecretOption(), WithMaxBytes(f.settings.MaxBytes)}
	if f.settings.Clock != nil {
		opts = append(opts, WithClock(f.settings.Clock))
	}
	return opts
}

// ReadFrom replaces f with the filter that [ReadGrowing] loads from r, given f's secret, clock and cap.
// It must not overlap with any other call. After an error f is unchanged.
func (f *Growing) ReadFrom(r io.Reader) (int64, error) {
	loaded, n, err := readGrowing(r, f.kept())
	if err == nil {
		*f = *loaded
	}
	return n, err
}

// UnmarshalBinary is ReadFrom for data that holds one filter and nothing else.
func (f *Growing) UnmarshalBinary(data []byte) error {
	loaded, err := readGrowingAlone(bytes.NewReader(data), f.kept())
	if err == nil {
		*f = *loaded
	}
	return err
}
