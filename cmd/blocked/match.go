package main

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"slices"

	"github.com/blocked/blocked/internal/keylist"
)

// matcher selects the lines of check. Its method match runs on several goroutines.
type matcher struct {
	*checkFlags
	filters []*savedFilter
}

// matchResult is the outcome for one batch, and buffers that the next batch reuses.
type matchResult struct {
	selected int
	text     []byte
	err      error

	keys         [][]byte
	ends         []int // for each of the batch's keys, where its own end in keys
	digests      [][sha1.Size]byte
	found, again []bool
}

func (m *matcher) open(paths []string) error {
	secret, err := m.secret.option()
	if err != nil {
		return err
	}
	for _, path := range paths {
		f, err := openFilter(path, secret)
		if err != nil {
			return err
		}
		m.filters = append(m.filters, f)
		if first := m.filters[0]; !first.format.same(f.format) {
			return fmt.Errorf("the filters' key formats differ: %s has %s, and %s has %s", first.path, first.format, path, f.format)
		}
		if !m.noVerify {
			if err := f.verify(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *matcher) close() {
	for _, f := range m.filters {
		f.close()
	}
}

func (m *matcher) match(batch *keylist.Batch, r *matchResult) {
	r.selected, r.text = 0, r.text[:0]
	keys := batch.Keys
	switch {
	case m.sha1:
		keys = r.digest(keys)
	case m.parents:
		keys = r.withParents(keys)
	}
	r.err = m.probe(keys, r)
	if r.err != nil {
		return
	}
	printing, start := !m.count && !m.quiet, 0
	for i := range batch.Lines {
		line := &batch.Lines[i]
		end := line.End
		if m.parents {
			end = r.ends[end-1]
		}
		matches := r.found[start] || slices.Contains(r.found[start+1:end], true)
		start = end
		if matches == m.invert {
			continue
		}
		r.selected++
		if printing {
			r.text = appendLine(r.text, line.Text)
		}
	}
}

// appendLine appends a line as it came, and ends it if the input did not.
func appendLine(out, line []byte) []byte {
	out = append(out, line...)
	if !bytes.HasSuffix(line, []byte("\n")) && !bytes.HasSuffix(line, []byte("\r")) {
		out = append(out, '\n')
	}
	return out
}

// probe sets r.found to whether any of the filters may contain each key.
func (m *matcher) probe(keys [][]byte, r *matchResult) error {
	r.found, r.again = resized(r.found, len(keys)), resized(r.again, len(keys))
	for i, f := range m.filters {
		into := r.found
		if i > 0 {
			into = r.again
		}
		if err := f.read(func() { f.ContainsBatch(keys, into) }); err != nil {
			return err
		}
		for j := 0; i > 0 && j < len(keys); j++ {
			r.found[j] = r.found[j] || r.again[j]
		}
	}
	return nil
}

func (r *matchResult) digest(keys [][]byte) [][]byte {
	r.digests, r.keys = resized(r.digests, len(keys)), r.keys[:0]
	for i, key := range keys {
		r.digests[i] = sha1.Sum(key)
		r.keys = append(r.keys, r.digests[i][:])
	}
	return r.keys
}

// longestParent is four times what DNS allows. Without a limit, a long line would take quadratic time.
const longestParent = 1024

// withParents returns each name followed by its parents, down to the top-level domain.
func (r *matchResult) withParents(names [][]byte) [][]byte {
	r.keys, r.ends = r.keys[:0], r.ends[:0]
	for _, name := range names {
		for more := true; more; {
			r.keys = append(r.keys, name)
			_, name, more = bytes.Cut(name[max(0, len(name)-longestParent-1):], []byte("."))
		}
		r.ends = append(r.ends, len(r.keys))
	}
	return r.keys
}

// resized returns a slice of length n, in buf's memory if that is enough.
func resized[T any](buf []T, n int) []T { return slices.Grow(buf[:0], n)[:n] }
