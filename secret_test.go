package blocked

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

var goldenSecret = [16]byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// The vector is the one in the appendix of Aumasson and Bernstein's SipHash paper.
func TestSecretUsesSipHash(t *testing.T) {
	if got := filled(1, 0.1, nil, WithSecret(goldenSecret)).Hash(goldenSecret[:15]); got != 0xa129ca6149be45e5 {
		t.Errorf("got %#x", got)
	}
}

func TestSecretIsNeededAndNeverShown(t *testing.T) {
	secret := [16]byte([]byte("sixteen byte key"))
	f := filled(10, 0.01, testkit.Keys("k", 10), WithSecret(secret))
	data := testkit.Must(f.MarshalBinary())
	for _, half := range [][]byte{secret[:8], secret[8:]} {
		word := binary.LittleEndian.Uint64(half)
		if printed := fmt.Sprintf("%v %+v %#v", f, f, f); bytes.Contains(data, half) || strings.Contains(printed, fmt.Sprint(word)) || strings.Contains(printed, fmt.Sprintf("%x", word)) {
			t.Error("the file or the printed filter shows the secret")
		}
	}
	plain := filled(10, 0.01, nil)
	for text, c := range map[string]struct {
		data []byte
		opts []Option
	}{
		"none was given": {data, nil},
		"another secret": {data, []Option{WithSecret(goldenSecret)}},
		"without one":    {testkit.Must(plain.MarshalBinary()), []Option{WithSecret(secret)}},
	} {
		for _, load := range verifyingLoaders(t, c.opts...) {
			_, err := load(c.data)
			wantError(t, err, ErrSecret, text)
		}
	}
	wantError(t, f.Union(plain), ErrIncompatible, "only one has a secret")
	wantError(t, f.Union(filled(10, 0.01, nil, WithSecret(goldenSecret))), ErrIncompatible, "secrets differ")
}
