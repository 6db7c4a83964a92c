package main

import (
	"fmt"
	"strconv"

	"github.com/blocked/blocked/internal/keylist"
)

// The metadata in which a filter records how a list's text became its keys.
const (
	reservedPrefix = "blocked."
	metaKeyFormat  = reservedPrefix + "key-format"
	metaDigestLen  = reservedPrefix + "digest-bytes"
)

// keyFormat is Lines, Domains or Hashes, with the length of the digests for the last.
type keyFormat struct {
	keylist.Format
	digestLen int
	recorded  bool // false for a filter that a program made; its keys count as lines
}

func (k keyFormat) String() string {
	if k.digestLen > 0 {
		return fmt.Sprintf("%s of %d bytes", k.Format, k.digestLen)
	}
	return k.Format.String()
}

// same reports whether the same text gives the same key in both.
func (k keyFormat) same(other keyFormat) bool {
	return k.Format == other.Format && k.digestLen == other.digestLen
}

func (k keyFormat) record(metadata map[string]string) {
	metadata[metaKeyFormat] = k.Format.String()
	if k.digestLen > 0 {
		metadata[metaDigestLen] = strconv.Itoa(k.digestLen)
	}
}

func keyFormatOf(metadata map[string]string) (keyFormat, error) {
	name, recorded := metadata[metaKeyFormat]
	if !recorded {
		return keyFormat{Format: keylist.Lines}, nil
	}
	format, err := keylist.ParseFormat(name)
	if err != nil || format != keylist.Lines && format != keylist.Domains && format != keylist.Hashes {
		return keyFormat{}, fmt.Errorf("the filter has the key format %q, which this version does not know", name)
	}
	k := keyFormat{Format: format, recorded: true}
	if text, ok := metadata[metaDigestLen]; ok {
		k.digestLen, err = strconv.Atoi(text)
		if err != nil || k.digestLen < 1 || k.digestLen > 64 {
			return keyFormat{}, fmt.Errorf("the filter gives the length of its digests as %q", text)
		}
	}
	return k, nil
}
