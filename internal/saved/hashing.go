package saved

import (
	"slices"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/keyhash"
	"github.com/blocked/blocked/internal/option"
)

// Hashing returns the options that make a filter hash in that way, and the hasher that they give.
func Hashing(secret blocked.Option, seed uint64, ignoreCase bool) ([]blocked.Option, keyhash.Hasher, error) {
	opts := []blocked.Option{secret, blocked.WithSeed(seed)}
	if ignoreCase {
		opts = append(opts, blocked.WithIgnoreCase())
	}
	values, err := option.Parse(opts, option.Hashing)
	return slices.Clip(opts), keyhash.New(&values), err
}
