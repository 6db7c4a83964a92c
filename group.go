package blocked

import (
	"fmt"

	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/mem"
	"github.com/blocked/blocked/internal/prefetch"
)

// Group probes one key against many filters, such as one for each table, day or tenant.
// It hashes the key once, and overlaps the filters' cache misses.
//
// It refers to the filters, so it sees later adds, and is as safe for goroutines as they are.
type Group struct {
	hasher  keyhash.Hasher
	members []*core
	large   bool // the filters together do not stay near the core, and so prefetching pays
}

// NewGroup returns a group of the filters. They may differ in size and rate,
// but must hash alike: the same seed, secret and handling of letter case.
func NewGroup(filters ...Source) (*Group, error) {
	g := &Group{members: make([]*core, len(filters))}
	var bytes uint64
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
		g.members[i], bytes = member, bytes+member.plan.Bytes()
	}
	g.large = len(filters) > 1 && bytes > 8*prefetch.Cached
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
	for at := 0; at < len(g.members); at += groupStep {
		members := g.members[at:min(at+groupStep, len(g.members))]
		if g.large {
			prefetchEach(members, hash)
		}
		for i, member := range members {
			if h := &member.hasher; h.Seed != g.hasher.Seed || h.SecretCheck != g.hasher.SecretCheck || h.IgnoreCase != g.hasher.IgnoreCase {
				member.live()
				panic("blocked: a filter in a group was reloaded, and now hashes differently")
			}
			var is bool
			if member.oneCall && !member.pager.Due(hash) {
				is = probeSIMD(&member.blockArray, hash)
			} else {
				is = member.contains(hash)
			}
			found[at+i] = is
			count += keyhash.OneIf(is)
		}
	}
	return count
}

// groupStep is how many filters have their cache misses in flight together.
const groupStep = 16

func prefetchEach(members []*core, hash uint64) {
	var addresses [groupStep]uint64
	for i, member := range members {
		addresses[i%groupStep] = mem.Address(member.data) + member.offset(hash)
	}
	prefetch.Addresses(addresses[:len(members)])
}
