// Package errs holds the sentinel errors that every kind of filter shares.
// Packages blocked and durable export and document them.
package errs

import (
	"errors"
	"io/fs"
)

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
	ErrLocked       = errors.New("another writer has the filter open")
)

// WithoutPath returns the cause inside a [fs.PathError], for a caller that names the file in its own way.
func WithoutPath(err error) error {
	var named *fs.PathError
	if errors.As(err, &named) {
		return named.Err
	}
	return err
}
