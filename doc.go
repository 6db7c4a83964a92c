// Package blocked is a Bloom filter that keeps all of a key's bits in one
// 64-byte block, after Putze, Sanders and Singler, so that a probe costs one
// cache miss. It probes with AVX2 or NEON where it can, and needs no cgo.
//
// It makes two promises: an added key is never reported absent, and up to the
// filter's capacity the expected false-positive rate is at most the one asked for.
// [The promise] states that exactly, with its margin for luck.
//
//   - [New] makes a [Filter]; [PlanForRate] and its siblings size one without allocating it.
//     Below a rate of 1e-3, [WithAutoBlocksPerKey] saves space.
//   - Keys are byte slices, strings, integers or ready hashes, singly or in
//     batches. Batches are several times as fast on large filters. Neither allocates.
//   - [Filter.WriteFile] saves a filter, [ReadFile] loads it, and [Open] and [View]
//     probe a saved one in place. [OpenRemote] probes one in object storage, or inside a larger file.
//   - For servers there are [Concurrent], [WithSecret], [Stats], [Canary], and package reload.
//     [Shard] splits a set over several filters.
//   - For storage engines there are [TableBuilder], [TableContains], [TableContainsBatch] and [Group].
//
// Other kinds of filter are in packages beside this one, with its method names, options and errors:
//
//   - scalable grows, and window forgets keys after a time.
//   - durable keeps new keys through a crash.
//   - counting, cuckoo and quotient remove keys.
//   - ribbon and fuse hold a list that never changes, in less space.
//
// Package anyfilter opens a file of any of these kinds.
// Packages bloom and classic have the API of github.com/bits-and-blooms/bloom.
//
// [The promise]: https://github.com/blocked/blocked/blob/main/docs/sizing.md#the-promise
package blocked
