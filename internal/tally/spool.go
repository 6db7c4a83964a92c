package tally

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/blocked/blocked/internal/mem"
)

// SpoolChunk is how many hashes a Spool keeps in memory, and the most that it hands over at a time.
const SpoolChunk = 1 << 20

// Spool keeps hashes for a second pass, in a temporary file once there are many.
type Spool struct {
	// Dir is where the file goes.
	Dir string

	held    []uint64
	file    *os.File
	spilled int64 // whole chunks in the file
}

// Add keeps the hashes.
func (s *Spool) Add(hashes []uint64) error {
	for len(hashes) > 0 {
		if len(s.held) == SpoolChunk {
			if err := s.spill(); err != nil {
				return err
			}
		}
		n := min(len(hashes), SpoolChunk-len(s.held))
		s.held, hashes = append(s.held, hashes[:n]...), hashes[n:]
	}
	return nil
}

// Open makes the file now, to find out early whether that can be done.
func (s *Spool) Open() (err error) {
	if s.file != nil {
		return nil
	}
	if s.file, err = os.CreateTemp(s.Dir, ".blocked-*.tmp"); err != nil {
		return s.explain(err)
	}
	// Without a name, the file goes even if the process is killed. Windows refuses; Close tries again.
	_ = os.Remove(s.file.Name())
	return nil
}

func (s *Spool) spill() error {
	if err := s.Open(); err != nil {
		return err
	}
	if _, err := s.file.Write(mem.Bytes(s.held)); err != nil {
		return s.explain(err)
	}
	s.held = s.held[:0]
	s.spilled++
	return nil
}

// Replay calls use with every hash, in order. The slice is valid only during the call.
func (s *Spool) Replay(use func(hashes []uint64) error) error {
	if s.spilled > 0 {
		buf := make([]uint64, SpoolChunk)
		file := io.NewSectionReader(s.file, 0, s.spilled*SpoolChunk*8)
		for range s.spilled {
			if _, err := io.ReadFull(file, mem.Bytes(buf)); err != nil {
				return s.explain(err)
			}
			if err := use(buf); err != nil {
				return err
			}
		}
	}
	return use(s.held)
}

// Close removes the file.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
	*s = Spool{Dir: s.Dir}
}

func (s *Spool) explain(err error) error {
	var named *fs.PathError
	if errors.As(err, &named) {
		err = named.Err
	}
	return fmt.Errorf("a temporary file in %s: %w", s.Dir, err)
}
