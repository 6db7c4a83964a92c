package durable

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/blocked/blocked/internal/journal"
)

// forgetful is a disk in memory that tells what is synced from what is not.
type forgetful struct {
	sync.Mutex
	names, syncedNames map[string]*inode
	renames            []rename // since the names were synced
	// step is called, with the lock held, before each change. Its error fails that change.
	step func() error
}

// rename also stands for a new file, if from is empty, and for a removal, if to is.
type rename struct {
	from, to string
	file     *inode
}

type inode struct {
	data, synced []byte
	writes       []write // since then
}

// write cuts the file at its offset if it has no data.
type write struct {
	at   int
	data []byte
}

func newForgetful() *forgetful {
	return &forgetful{names: map[string]*inode{}, syncedNames: map[string]*inode{}, step: func() error { return nil }}
}

func (r rename) apply(names map[string]*inode) {
	if names[r.from] == r.file {
		delete(names, r.from)
	}
	if r.to != "" {
		names[r.to] = r.file
	}
}

func (w write) apply(data []byte) []byte {
	data = append(data, make([]byte, max(0, w.at+len(w.data)-len(data)))...)
	if w.data == nil {
		return data[:w.at]
	}
	copy(data[w.at:], w.data)
	return data
}

// afterKill returns a copy, in which what is not synced is still at risk. The caller holds the lock.
func (d *forgetful) afterKill() *forgetful {
	twin, copies := newForgetful(), map[*inode]*inode{}
	copyOf := func(n *inode) *inode {
		if copies[n] == nil {
			copies[n] = &inode{bytes.Clone(n.data), n.synced, slices.Clone(n.writes)}
		}
		return copies[n]
	}
	for name, n := range d.names {
		twin.names[name] = copyOf(n)
	}
	for name, n := range d.syncedNames {
		twin.syncedNames[name] = copyOf(n)
	}
	for _, r := range d.renames {
		twin.renames = append(twin.renames, rename{r.from, r.to, copyOf(r.file)})
	}
	return twin
}

// afterPowerCut returns a copy in which each unsynced rename, and each piece of an unsynced write, may be lost. A piece may be garbled too.
func (d *forgetful) afterPowerCut(random *rand.Rand) *forgetful {
	twin, names, luck := newForgetful(), maps.Clone(d.syncedNames), []float64{0, 0.5, 0.5, 0.95, 1}[random.IntN(5)]
	for _, r := range d.renames {
		if random.IntN(2) == 0 {
			r.apply(names)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		data := bytes.Clone(names[name].synced)
		for _, w := range names[name].writes {
			if w.data == nil && random.Float64() < luck {
				data = w.apply(data)
			}
			for piece := range slices.Chunk(w.data, 8<<random.IntN(7)) {
				if random.Float64() < luck {
					data = write{w.at, piece}.apply(data)
				} else if random.IntN(4) == 0 {
					data = write{w.at, bytes.Repeat([]byte{byte(random.Uint32())}, len(piece))}.apply(data)
				}
				w.at += len(piece)
			}
		}
		twin.names[name] = &inode{data: data, synced: bytes.Clone(data)}
	}
	twin.syncedNames = maps.Clone(twin.names)
	return twin
}

func (d *forgetful) change(do func() error) error {
	d.Lock()
	defer d.Unlock()
	if err := d.step(); err != nil {
		return err
	}
	return do()
}

func (d *forgetful) move(from, to string) error {
	return d.change(func() error {
		r := rename{from, to, d.names[from]}
		switch {
		case from == "" && d.names[to] != nil:
			return fs.ErrExist
		case from == "":
			r.file = new(inode)
		case r.file == nil:
			return fs.ErrNotExist
		}
		r.apply(d.names)
		d.renames = append(d.renames, r)
		return nil
	})
}

func (d *forgetful) Open(path string) (journal.File, error) {
	d.Lock()
	defer d.Unlock()
	if d.names[path] == nil {
		return nil, fs.ErrNotExist
	}
	return &handle{disk: d, inode: d.names[path]}, nil
}

func (d *forgetful) Update(path string) (journal.File, error) { return d.Open(path) }

func (d *forgetful) Create(path, _ string) (journal.File, error) {
	if err := d.move("", path); err != nil {
		return nil, err
	}
	return d.Open(path)
}

func (d *forgetful) Names(path string, file journal.File) bool {
	d.Lock()
	defer d.Unlock()
	return d.names[path] == file.(*handle).inode
}

func (d *forgetful) Remove(path string) error { return d.move(path, "") }

func (d *forgetful) Rename(from, to string) error {
	if err := d.move(from, to); err != nil {
		return err
	}
	return d.SyncNames(to)
}

func (d *forgetful) SyncNames(string) error {
	return d.change(func() error {
		d.syncedNames, d.renames = maps.Clone(d.names), nil
		return nil
	})
}

type handle struct {
	disk *forgetful
	*inode
	at     int64
	closed bool
}

func (h *handle) change(do func()) error {
	return h.disk.change(func() error {
		if h.closed {
			return fs.ErrClosed
		}
		do()
		return nil
	})
}

func (h *handle) note(w write) error {
	return h.change(func() { h.data, h.writes = w.apply(h.data), append(h.writes, w) })
}

func (h *handle) WriteAt(p []byte, at int64) (int, error) {
	// In two steps, so that a kill or a full disk can come between them.
	half := len(p) / 2
	if err := h.note(write{int(at), append([]byte{}, p[:half]...)}); err != nil {
		return 0, err
	}
	if err := h.note(write{int(at) + half, append([]byte{}, p[half:]...)}); err != nil {
		return half, err
	}
	return len(p), nil
}

func (h *handle) Write(p []byte) (int, error) {
	n, err := h.WriteAt(p, h.at)
	h.at += int64(n)
	return n, err
}

func (h *handle) Truncate(size int64) error { return h.note(write{at: int(size)}) }

func (h *handle) Sync() error {
	return h.change(func() { h.synced, h.writes = bytes.Clone(h.data), nil })
}

func (h *handle) ReadAt(p []byte, at int64) (int, error) {
	h.disk.Lock()
	defer h.disk.Unlock()
	return bytes.NewReader(h.data).ReadAt(p, at)
}

func (h *handle) Read(p []byte) (int, error) {
	n, err := h.ReadAt(p, h.at)
	h.at += int64(n)
	if n > 0 {
		err = nil
	}
	return n, err
}

func (h *handle) Seek(offset int64, whence int) (int64, error) {
	h.disk.Lock()
	defer h.disk.Unlock()
	h.at = offset + map[int]int64{io.SeekCurrent: h.at, io.SeekEnd: int64(len(h.data))}[whence]
	return h.at, nil
}

func (h *handle) Close() error {
	h.disk.Lock()
	defer h.disk.Unlock()
	h.closed = true
	return nil
}
