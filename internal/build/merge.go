package build

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/keytext"
	"github.com/blocked/blocked/internal/saved"
)

// Merge returns a filter that has the keys of all the files or, with intersect, those that are in each.
// It warns of metadata that had to be dropped.
func Merge(ctx context.Context, paths []string, intersect bool) (_ *blocked.Filter, warnings []string, _ error) {
	m := merger{combine: (*blocked.Filter).Union, metadata: map[string]string{}}
	if intersect {
		m.combine = (*blocked.Filter).Intersect
	}
	for _, path := range paths {
		if err := cmp.Or(ctx.Err(), m.add(path)); err != nil {
			return nil, nil, err
		}
	}
	if m.format.Recorded {
		m.format.Record(m.metadata)
	}
	return m.merged, m.warnings, m.merged.SetMetadata(m.metadata)
}

type merger struct {
	merged   *blocked.Filter
	combine  func(*blocked.Filter, blocked.Source) error
	first    saved.File
	format   keytext.Format
	metadata map[string]string
	warnings []string
}

func (m *merger) add(path string) error {
	shard, err := saved.OpenBlocked(path)
	if err != nil {
		return err
	}
	defer shard.Close()
	m.addMetadata(path, shard.Filter.Metadata())
	if m.merged == nil {
		m.first, m.format = shard.File, shard.Format
		if loaded, ok := shard.Filter.(*blocked.Filter); ok {
			m.merged = loaded
			return nil
		}
		return shard.Use(func() (err error) {
			m.merged, err = shard.Filter.Clone()
			return err
		})
	}
	if err := m.first.SameFormat(&shard.File); err != nil {
		return err
	}
	m.format = m.format.Join(shard.Format)
	return shard.Use(func() error {
		if err := m.combine(m.merged, shard.Filter); err != nil {
			return fmt.Errorf("%s and %s: %w", m.first.Path, path, err)
		}
		return nil
	})
}

func (m *merger) addMetadata(path string, pairs map[string]string) {
	keytext.Erase(pairs) // the formats are joined instead
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		if kept, ok := m.metadata[key]; !ok {
			m.metadata[key] = pairs[key]
		} else if kept != pairs[key] {
			m.warnings = append(m.warnings, fmt.Sprintf("metadata %q: kept %q, and dropped %q of %s", key, kept, pairs[key], path))
		}
	}
}
