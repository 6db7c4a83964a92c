package build

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/saved"
)

// Merge returns a filter that has the keys of all the files, and warns of metadata that had to be dropped.
func Merge(ctx context.Context, paths []string) (_ *blocked.Filter, warnings []string, _ error) {
	var m merger
	for _, path := range paths {
		if err := cmp.Or(ctx.Err(), m.add(path)); err != nil {
			return nil, nil, err
		}
	}
	return m.merged, m.warnings, m.merged.SetMetadata(m.metadata)
}

type merger struct {
	merged   *blocked.Filter
	first    *saved.File
	metadata map[string]string
	warnings []string
}

func (m *merger) add(path string) error {
	shard, err := saved.OpenBlocked(path)
	if err != nil {
		return err
	}
	defer shard.Close()
	if m.first == nil {
		m.first, m.metadata = &shard.File, shard.Filter.Metadata()
		return shard.Use(func() (err error) {
			m.merged, err = shard.Filter.Clone()
			return err
		})
	}
	if err := m.first.SameFormat(&shard.File); err != nil {
		return err
	}
	m.addMetadata(path, shard.Filter.Metadata())
	return shard.Use(func() error {
		if err := m.merged.Union(shard.Filter); err != nil {
			return fmt.Errorf("%s and %s: %w", m.first.Path, path, err)
		}
		return nil
	})
}

func (m *merger) addMetadata(path string, pairs map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		if kept, ok := m.metadata[key]; !ok {
			m.metadata[key] = pairs[key]
		} else if kept != pairs[key] {
			m.warnings = append(m.warnings, fmt.Sprintf("metadata %q: kept %q, and dropped %q of %s", key, kept, pairs[key], path))
		}
	}
}
