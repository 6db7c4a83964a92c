module github.com/blocked/blocked/compat

go 1.24.0

require (
	github.com/bits-and-blooms/bloom/v3 v3.7.2
	github.com/blocked/blocked v0.0.0
)

require (
	github.com/bits-and-blooms/bitset v1.24.4 // indirect
	github.com/dchest/siphash v1.2.3 // indirect
	github.com/klauspost/cpuid/v2 v2.4.2 // indirect
	github.com/zeebo/xxh3 v1.2.1 // indirect
	golang.org/x/sys v0.41.0 // indirect
)

replace github.com/blocked/blocked => ../
