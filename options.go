package blocked

import "github.com/blocked/blocked/internal/option"

// Option is a setting for a constructor or a loader, in this package or its
// siblings. An option that does not apply is an error, never ignored.
//
// A saved filter records its seed, its blocks per key and whether it ignores case,
// so a loader needs none of those. If it is given one, the file must agree.
type Option = option.Option

// WithBlocksPerKey spreads each key over n blocks, from 1 (the default) to 4.
// More blocks save space at rates below 1e-4, and reach rates that one cannot.
// They cost a cache miss each for adds and for keys that are present;
// an absent key is nearly always refused by its first block. [WithAutoBlocksPerKey] chooses n.
func WithBlocksPerKey(n int) Option {
	return option.New(option.BlocksPerKey, func(v *option.Values) { v.BlocksPerKey = n })
}

// WithAutoBlocksPerKey chooses the blocks per key from the capacity and the rate, as the command does:
// more than one where that saves over 10% of the space, or where one cannot reach the rate.
// Give it whenever the rate is below 1e-3. At 1e-9 it takes about a third of the space of one block per key.
// It goes with [New], [NewConcurrent] and [PlanForRate], and not with [WithBlocksPerKey].
func WithAutoBlocksPerKey() Option { return option.New(option.AutoBlocksPerKey, nil) }

// WithSeed seeds the hash function; the default is 0. Filters with different
// seeds have different false positives. A seed is no defence against chosen keys; [WithSecret] is.
func WithSeed(seed uint64) Option {
	return option.New(option.Seed, func(v *option.Values) { v.Seed = seed })
}

// WithIgnoreCase makes A to Z equal to a to z in every key. Other bytes are compared exactly.
//
// It folds the 8 bytes of an integer key too, and those of any binary key. So 65 and 97 are one key, as are
// 0x4100 and 0x6100: adding one makes the other present, and removing one removes the other. Among dense
// integers that is far more common than the rate asked for, so do not use it for them. Ready hashes are not folded.
func WithIgnoreCase() Option { return option.New(option.IgnoreCase, nil) }

// WithSecret hashes keys with SipHash-2-4 under the secret, so that outsiders cannot craft
// false positives. Take the secret from crypto/rand. Hashing takes a few times as long.
// A saved filter does not hold the secret, and every loader must be given it.
func WithSecret(secret [16]byte) Option {
	return option.New(option.Secret, func(v *option.Values) { v.Secret = secret })
}

// WithMetadata gives a new filter string pairs that are saved with it.
// They must be UTF-8 and take at most 64 KiB, counting 8 bytes more for each pair.
func WithMetadata(pairs map[string]string) Option {
	return option.New(option.Metadata, func(v *option.Values) { v.Metadata = pairs })
}

// WithPreload makes [Open] and [View] bring every page into memory before they return,
// so that the first probes do not wait for the disk. A mapping gets huge pages where the file system has them. The other loaders always do.
func WithPreload() Option { return option.New(option.Preload, nil) }

// WithPrivateCopy makes [Open] and [View] copy and verify the filter,
// so that no later change to the file or the bytes can harm it. The copy lies outside the Go heap until Close. The other loaders always do.
func WithPrivateCopy() Option { return option.New(option.PrivateCopy, nil) }
