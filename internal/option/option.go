// Package option holds the one option type that every kind of filter takes,
// so that WithSeed or WithSecret is declared once.
package option

import (
	"fmt"
	"math/bits"
	"os"
	"slices"
	"time"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/mem"
)

// Names is a set of options.
type Names uint32

// One name for each option.
const (
	Seed Names = 1 << iota
	IgnoreCase
	Secret
	BlocksPerKey
	Metadata
	Preload
	PrivateCopy
	MaxBytes
	Clock
	Generations
	TempDir
	AutoBlocksPerKey

	// Watch is not public. It sets OnMap.
	Watch
	// Keyless is not public. It lets a loader do without the secret, for work that hashes no key.
	Keyless
	// Opened is not public. It sets Source.
	Opened
	// Owned is not public. It sets Owner.
	Owned
	// Locked is not public. It tells package durable that the caller holds the file's lock.
	Locked
)

var spelled = [...]string{
	"WithSeed", "WithIgnoreCase", "WithSecret", "WithBlocksPerKey", "WithMetadata",
	"WithPreload", "WithPrivateCopy", "WithMaxBytes", "WithClock", "WithGenerations", "WithTempDir", "WithAutoBlocksPerKey",
	"Watch", "Keyless", "Opened", "Owned", "Locked",
}

// The options that all constructors, and all loaders, accept.
const (
	Hashing  = Seed | IgnoreCase | Secret
	Creating = Hashing | Metadata
	Loading  = Hashing | Preload | PrivateCopy | Watch | Keyless | Opened | Owned
)

// Values is what a list of options asks for.
type Values struct {
	Given        Names
	Seed         uint64
	Secret       [16]byte
	BlocksPerKey int
	Metadata     map[string]string
	MaxBytes     uint64
	Clock        func() time.Time
	Generations  int
	TempDir      string
	// OnMap is given the whole container, if it is opened as a mapping, and the checksums that it was opened with.
	OnMap func(file []byte, headerSum, checksum uint64)
	// Source is for Open, in place of the file at its path.
	Source Source
	// Owner takes the payloads that are read. The caller must keep it alive while it uses the filter.
	Owner *mem.Owner
}

// Source is a container in an open file, whose header and metadata have been read as Head.
type Source struct {
	File   *os.File
	Offset int64
	Head   []byte
}

// Has reports whether the option was given.
func (v *Values) Has(name Names) bool { return v.Given&name != 0 }

// Option is one setting. The zero Option sets nothing.
type Option struct {
	name Names
	set  func(*Values)
}

// New makes an option. set is nil for one that carries no value.
func New(name Names, set func(*Values)) Option { return Option{name, set} }

// Parse applies opts in order. An option outside allowed is an error, because
// ignoring it would leave the caller believing in a setting that is not in force.
func Parse(opts []Option, allowed Names) (Values, error) {
	var v Values
	for _, o := range opts {
		if o.name&^allowed != 0 {
			return Values{}, fmt.Errorf("%w: the option %s does not apply here",
				errs.ErrInvalid, spelled[bits.TrailingZeros32(uint32(o.name))])
		}
		v.Given |= o.name
		if o.set != nil {
			o.set(&v)
		}
	}
	return v, nil
}

// Only returns those of the options that are among the names.
func Only(opts []Option, names Names) []Option {
	return slices.DeleteFunc(slices.Clone(opts), func(o Option) bool { return o.name&names == 0 })
}
