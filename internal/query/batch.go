package query

import (
	"slices"

	"github.com/blocked/blocked/anyfilter"
	"github.com/blocked/blocked/internal/keylist"
	"github.com/blocked/blocked/internal/keytext"
	"github.com/blocked/blocked/internal/mem"
)

// selection is the outcome for one batch, and buffers that the next batch reuses.
type selection struct {
	lines int
	text  []byte
	err   error

	keys         [][]byte
	ends         []int // for each of the batch's keys, where its own end in keys
	digests      []byte
	found, spare []bool
}

// selectLines runs on several goroutines.
func (q *Query) selectLines(batch *keylist.Batch, s *selection) {
	s.lines, s.text = 0, s.text[:0]
	keys := batch.Keys
	switch {
	case q.Digest != "":
		keys = s.digest(q.Digest, keys)
	case q.Parents:
		keys = s.withParents(keys)
	}
	s.found, s.spare = mem.Resized(s.found, len(keys)), mem.Resized(s.spare, len(keys))
	s.err = q.Filters.containsBatch(keys, s.found, s.spare)
	if s.err != nil {
		return
	}
	start := 0
	for i := range batch.Lines {
		line := &batch.Lines[i]
		end := line.End
		if q.Parents {
			end = s.ends[end-1]
		}
		matches := s.found[start] || slices.Contains(s.found[start+1:end], true)
		start = end
		if matches == q.Invert {
			continue
		}
		s.lines++
		if q.Out != nil {
			s.text = batch.AppendLine(s.text, line.Text)
		}
	}
}

func (s *selection) digest(digest anyfilter.Digest, keys [][]byte) [][]byte {
	s.digests, s.keys = s.digests[:0], s.keys[:0]
	for _, key := range keys {
		start := len(s.digests)
		s.digests, _ = digest.Append(s.digests, key) // listOptions has tried it
		s.keys = append(s.keys, s.digests[start:])
	}
	return s.keys
}

// withParents returns each name followed by its parents, down to the top-level domain.
func (s *selection) withParents(names [][]byte) [][]byte {
	s.keys, s.ends = s.keys[:0], s.ends[:0]
	for _, name := range names {
		for more := true; more; name, more = keytext.Parent(name) {
			s.keys = append(s.keys, name)
		}
		s.ends = append(s.ends, len(s.keys))
	}
	return s.keys
}
