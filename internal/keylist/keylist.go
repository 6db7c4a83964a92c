// Package keylist reads lists of keys as people have them: compressed or not, in
// several encodings and syntaxes. It never drops or changes a key without reporting it.
//
// Where a key lies is its Place, and what it is, its keytext.Type. Each place can carry each type.
package keylist

import (
	"fmt"

	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/keytext"
	"github.com/blocked/blocked/internal/mem"
)

// MaxLine is the limit on a line, or a table's row, without its ending.
const MaxLine = keytext.MaxLine

var errLineTooLong = fmt.Errorf("the line is longer than the limit of %d MiB", MaxLine>>20)

// Batch is the keys of some lines. Its memory is reused.
type Batch struct {
	Keys [][]byte
	// Lines has the lines that gave a key if they are Queries, and all that are to be printed if they are Records.
	Lines []Line

	endings endings
}

// Line is a line, or a table's row, with its ending. Its keys end at Keys[End], and start where those of the line before end.
type Line struct {
	Text []byte
	End  int
}

// Hashes returns the hashes of the keys, in buf's memory if that is enough.
func (b *Batch) Hashes(hasher *keyhash.Hasher, buf []uint64) []uint64 {
	return hasher.Fill(mem.Resized(buf, len(b.Keys)), &keyhash.Keys{Bytes: b.Keys}, 0)
}

// AppendLine appends the text of one of the batch's lines as it came, and ends it if the input did not.
func (b *Batch) AppendLine(out, line []byte) []byte {
	out = append(out, line...)
	if n := len(line); n == 0 || line[n-1] != b.endings.last() && (line[n-1] != '\r' || b.endings != anyEnding) {
		out = append(out, b.endings.last())
	}
	return out
}
