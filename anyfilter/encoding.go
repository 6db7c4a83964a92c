package anyfilter

import (
	"bytes"
	"errors"
	"runtime"

	"github.com/blocked/blocked/internal/container"
)

// MarshalBinary returns the saved form of the filter, as its own package writes it. Package gob uses it.
func (f Filter) MarshalBinary() ([]byte, error) {
	defer runtime.KeepAlive(f.owner)
	return f.live().MarshalBinary()
}

// UnmarshalBinary closes f, and replaces it with a verified copy of the filter in data, given f's secret if it has one.
// It must not overlap with any other call. After a bad filter f is unchanged.
func (f *Filter) UnmarshalBinary(data []byte) error {
	r := bytes.NewReader(data)
	loaded, err := Read(r, f.hasher.SecretOption())
	if err != nil {
		return err
	}
	if err := container.ExpectEnd(r); err != nil {
		return errors.Join(err, loaded.Close())
	}
	err = f.Close()
	*f = *loaded
	return err
}

// MarshalJSON returns the bytes of MarshalBinary as one string, in base64. The zero Filter gives {}, and a closed one an error.
func (f Filter) MarshalJSON() ([]byte, error) {
	switch {
	case f.info.Kind == "":
		return []byte(container.ZeroJSON), nil
	case f.inner == nil:
		return nil, container.ErrClosed
	}
	return container.EncodeJSON(f)
}

// UnmarshalJSON is UnmarshalBinary for what MarshalJSON returns. Given {} or null, it leaves f unchanged.
func (f *Filter) UnmarshalJSON(text []byte) error { return container.DecodeJSON(text, f) }
