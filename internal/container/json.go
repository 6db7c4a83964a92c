package container

import (
	"bytes"
	"encoding"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/mem"
)

// ZeroJSON is the JSON of a filter that was never made or loaded.
const ZeroJSON = "{}"

// ErrClosed is for encoders, which walk over whole structs and expect no panic.
var ErrClosed = fmt.Errorf("%w: the filter is closed", errs.ErrInvalid)

const jsonSpace = " \t\r\n"

// EncodeJSON returns a filter's binary form as a JSON string, in base64.
func EncodeJSON(filter encoding.BinaryMarshaler) ([]byte, error) {
	saved, err := filter.MarshalBinary()
	if err != nil {
		return nil, err
	}
	size := (uint64(len(saved))+2)/3*4 + uint64(len(`""`))
	if err := mem.Check(size); err != nil {
		return nil, err
	}
	text := append(make([]byte, 0, size), '"')
	return append(base64.StdEncoding.AppendEncode(text, saved), '"'), nil
}

// DecodeJSON loads what EncodeJSON wrote. It leaves the filter alone for null, and for an empty object.
func DecodeJSON(text []byte, filter encoding.BinaryUnmarshaler) error {
	text = bytes.Trim(text, jsonSpace)
	if string(text) == "null" || isEmptyObject(text) {
		return nil
	}
	if !bytes.HasPrefix(text, []byte(`"`)) {
		return fmt.Errorf("%w: in JSON a filter is a string of base64; got %.20q", errs.ErrNotFilter, text)
	}
	var saved []byte
	if err := json.Unmarshal(text, &saved); err != nil {
		return fmt.Errorf("%w: in JSON a filter is a string of base64: %w", errs.ErrNotFilter, err)
	}
	return filter.UnmarshalBinary(saved)
}

func isEmptyObject(text []byte) bool {
	rest, isObject := bytes.CutPrefix(text, []byte("{"))
	return isObject && string(bytes.TrimLeft(rest, jsonSpace)) == "}"
}
