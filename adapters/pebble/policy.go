// Package blockedpebble is a filter policy for Pebble v2, made of blocked's table filters.
//
// Call [Configure] before opening a database. No migration is needed either way: each
// table names the policy of its filter, and Pebble reads a table whose policy it does
// not know as if it had no filter.
//
// Pebble consults filters in Get and SeekPrefixGE. It skips those of the last level,
// unless an iterator sets [pebble.IterOptions.UseL6Filters].
package blockedpebble

import (
	"fmt"
	"maps"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"

	"github.com/blocked/blocked"
)

// policyName is stored in every table. Changing it would turn their filters off.
const policyName = "blocked.TableFilter.v1"

// NewPolicy returns a policy that writes filters with that many bits for each key, from
// 1 to 64, and reads those of any size. Its name is "blocked.TableFilter.v1".
//
// Prefer [Configure] for a database that already has tables: with this policy alone,
// Pebble ignores the filters that other policies wrote.
func NewPolicy(bitsPerKey float64) (pebble.FilterPolicy, error) {
	builder, err := blocked.NewTableBuilder(bitsPerKey)
	if err != nil {
		return nil, err
	}
	return &policy{empty: *builder}, nil
}

// Configure sets the policy of [NewPolicy] on every level. So that older tables keep the
// use of their filters, it registers in opts.Filters this policy, Pebble's Bloom policy
// and any that the levels had. Existing entries stay. After an error, opts is unchanged.
func Configure(opts *pebble.Options, bitsPerKey float64) error {
	if opts == nil {
		return fmt.Errorf("%w: the Pebble options are nil", blocked.ErrInvalid)
	}
	own, err := NewPolicy(bitsPerKey)
	if err != nil {
		return err
	}
	// A new map, because Options.Clone shares the old one, perhaps with an open database.
	filters := map[string]pebble.FilterPolicy{policyName: own}
	builtin := bloom.FilterPolicy(10) // reads filters of any size
	filters[builtin.Name()] = builtin
	for i := range opts.Levels {
		if old := opts.Levels[i].FilterPolicy; old != nil && old != pebble.NoFilterPolicy {
			filters[old.Name()] = old
		}
		opts.Levels[i].FilterPolicy = own
	}
	maps.Copy(filters, opts.Filters)
	opts.Filters = filters
	return nil
}

type policy struct {
	empty blocked.TableBuilder // never added to, so copies share no memory
}

func (*policy) Name() string { return policyName }

func (*policy) MayContain(_ pebble.FilterType, filter, key []byte) bool {
	return blocked.TableContains(filter, key)
}

func (p *policy) NewWriter(pebble.FilterType) pebble.FilterWriter {
	return &writer{policy: p, builder: p.empty}
}

type writer struct {
	policy  *policy
	builder blocked.TableBuilder
}

func (w *writer) AddKey(key []byte) { w.builder.Add(key) }

// Finish cannot report an error to Pebble. In place of a filter that is too large it
// appends nothing, and an empty filter answers "maybe" for every key.
func (w *writer) Finish(dst []byte) []byte {
	filter, err := w.builder.Finish(dst)
	if err != nil {
		w.builder = w.policy.empty
		return dst
	}
	return filter
}
