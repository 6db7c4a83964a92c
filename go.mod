module github.com/blocked/blocked

go 1.24.0

require (
	github.com/bits-and-blooms/bitset v1.24.4
	github.com/dchest/siphash v1.2.3
	github.com/klauspost/compress v1.19.2
	github.com/klauspost/cpuid/v2 v2.4.2
	github.com/spf13/cobra v1.10.2
	github.com/spf13/pflag v1.0.9
	github.com/valyala/fastjson v1.6.10
	github.com/zeebo/xxh3 v1.2.1
	golang.org/x/crypto v0.48.0
	golang.org/x/sys v0.41.0
	golang.org/x/term v0.40.0
)

require github.com/inconshreveable/mousetrap v1.1.0 // indirect
