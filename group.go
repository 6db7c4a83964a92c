package blocked

import (
	"fmt"

	"github.com/blocked/blocked/internal/keyhash"
)

// Group probes one key against many filters, such as one for each table, day or tenant.
// It hashes the key once, and overlaps the filters' cache misses.
//
// It refers to the filters, so it sees later adds, and is as safe for goroutines as they are.
type Group struct {
	hasher  keyhash.Hasher
	members []*core
}

// NewGroup returns a group of the filters. They may differ in size and rate,
// but must hash alike: the same seed, secret and handling of letter case.
func NewGroup(filters ...Source) (*Group, error) {
	g := &Group{members: make([]*core, len(filters))}
	for i, filter := range filters {
		member, err := coreOf(filter)
		if err != nil {
			return nil, fmt.Errorf("filter %d: %w", i, err)
		}
		if i == 0 {
			g.hasher = member.hasher
		}
		if err := g.hasher.Mismatch(member.hasher.Spec); err != nil {
			return nil, fmt.Errorf("filters 0 and %d: %w", i, err)
		}
		g.members[i] = member
	}
	return g, nil
}

// Len returns the number of filters.
func (g *Group) Len() int { return len(g.members) }

// Contains sets found[i] to whether filter i may contain the key, and returns
// how many may. It panics if found is shorter than the group.
func (g *Group) Contains(key []byte, found []bool) int {
	return g.ContainsHash(g.hasher.Bytes(key), found)
}

// ContainsString is [Group.Contains] for a string.
func (g *Group) ContainsString(key string, found []bool) int {
	return g.ContainsHash(g.hasher.String(key), found)
}

// ContainsUint64 is [Group.Contains] for an integer.
func (g *Group) ContainsUint64(key uint64, found []bool) int {
	return g.ContainsHash(g.hasher.Uint64(key), found)
}

// ContainsHash is [Group.Contains] for a ready hash.
func (g *Group) ContainsHash(hash uint64, found []bool) (count int) {
	if len(found) < len(g.members) {
		panic(fmt.Sprintf("blocked: the result slice has length %d, for a group of %d filters", len(found), len(g.members)))
	}
	for _, member := range g.members[:min(len(g.members), keyhash.Lookahead)] {
		member.prefetchOne(hash)
	}
	for i, member := range g.members {
		if next := i + keyhash.Lookahead; next < len(g.members) {
			g.members[next].prefetchOne(hash)
		}
		found[i] = member.contains(hash)
		count += keyhash.OneIf(found[i])
		if member.hasher.Spec != g.hasher.Spec {
			panic("blocked: a filter in a group was reloaded, and now hashes differently")
		}
	}
	return count
}
