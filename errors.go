package blocked

import "github.com/blocked/blocked/internal/errs"

// Every error from this module's packages wraps one of these, or an error of
// the operating system, reader or writer. Test for them with [errors.Is].
var (
	// ErrInvalid reports an argument or option that is out of range, or a rate that cannot be delivered.
	ErrInvalid = errs.ErrInvalid
	// ErrTooLarge reports a filter past the format's limit, or too large for this machine.
	ErrTooLarge = errs.ErrTooLarge
	// ErrFull reports an add to a filter that has no room for it. The kinds that can be full have TryAdd instead of Add.
	ErrFull = errs.ErrFull
	// ErrIncompatible reports filters that cannot be combined, or an option that contradicts a file.
	ErrIncompatible = errs.ErrIncompatible
	// ErrNotFilter reports data that is no saved filter at all.
	ErrNotFilter = errs.ErrNotFilter
	// ErrTruncated reports a saved filter that ends too soon.
	ErrTruncated = errs.ErrTruncated
	// ErrCorrupt reports a saved filter that fails a checksum or contradicts itself.
	ErrCorrupt = errs.ErrCorrupt
	// ErrUnsupported reports a format version, kind, hash function or flag that this release does not know.
	ErrUnsupported = errs.ErrUnsupported
	// ErrKind reports a saved filter that belongs to another of this module's packages.
	ErrKind = errs.ErrKind
	// ErrSecret reports a secret that is wrong or missing, or one given for a filter that has none.
	ErrSecret = errs.ErrSecret
)
