// Package errs holds the sentinel errors that every kind of filter shares.
// Package blocked exports and documents them.
package errs

import "errors"

// The sentinels. Callers wrap them with the details.
var (
	ErrInvalid      = errors.New("invalid argument")
	ErrTooLarge     = errors.New("filter too large")
	ErrIncompatible = errors.New("filters do not match")
	ErrNotFilter    = errors.New("not a filter file")
	ErrTruncated    = errors.New("filter is cut short")
	ErrCorrupt      = errors.New("filter is corrupt")
	ErrUnsupported  = errors.New("unsupported filter format")
	ErrKind         = errors.New("another kind of filter")
	ErrFull         = errors.New("filter is full")
	ErrSecret       = errors.New("secret does not match")
)
