package blocked

import (
	"io"

	"github.com/blocked/blocked/internal/container"
)

// Mapped is a saved filter that is probed where it lies: in a mapped file, or in
// a byte slice. It is read-only, and any number of goroutines may use it at once.
//
// Its payload is not checked until [Mapped.Verify]. Verify a file that may be damaged
// before you trust its answers. Methods that copy its bits into another filter verify it first.
type Mapped struct {
	core
}

// Open maps a saved filter. It checks the header and the file's length, and reads
// no payload, so it takes the same time for a file of any size. Where there is
// no mmap, it reads and verifies the file, as [WithPrivateCopy] does.
//
// Replace a mapped file only by renaming another over it, as [Filter.WriteFile] does.
// A write in place shows through the mapping, and gives wrong answers. If the file is
// cut short, as cp and shell redirection do first, the next probe kills the process.
func Open(path string, opts ...Option) (*Mapped, error) { return mapped(codec.Open(path, opts)) }

// View is [Open] for a saved filter in memory, such as one from go:embed.
// It makes no copy, so data must not change while the view is in use.
// Any alignment works; a multiple of 64 is fastest.
func View(data []byte, opts ...Option) (*Mapped, error) { return mapped(codec.View(data, opts)) }

func mapped(c core, image container.Image, err error) (*Mapped, error) {
	if err != nil {
		return nil, err
	}
	c.image = &image
	return &Mapped{c}, nil
}

// Verify reads the whole filter, and checks its checksum.
func (m *Mapped) Verify() error { return m.verify() }

// verify comes before any copy of f's bits, since saving the copy would give damaged bits a valid checksum.
func (f *core) verify() error {
	f.live()
	if f.image == nil {
		return nil
	}
	return f.image.Verify()
}

// WriteTo verifies the filter, and copies its saved form to w.
func (m *Mapped) WriteTo(w io.Writer) (int64, error) {
	m.live()
	return m.image.WriteTo(w)
}

// Close releases the mapping. It must not overlap with any other call on m.
// Afterwards Close does nothing, and any other use of the filter panics with a message.
func (m *Mapped) Close() error {
	if m.data == nil {
		return nil
	}
	m.blockArray = blockArray{}
	return m.image.Close()
}

func (m *Mapped) source() *core {
	if m == nil {
		return nil
	}
	return &m.core
}
