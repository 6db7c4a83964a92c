package option

import (
	"errors"
	"strings"
	"testing"

	"github.com/blocked/blocked/internal/errs"
)

func TestLastOptionWins(t *testing.T) {
	seed := func(n uint64) Option { return New(Seed, func(v *Values) { v.Seed = n }) }
	v, err := Parse([]Option{seed(1), {}, New(IgnoreCase, nil), seed(2)}, Creating)
	if err != nil || v.Seed != 2 || v.Given != Seed|IgnoreCase || !v.Has(Seed) || v.Has(Preload) {
		t.Errorf("got %+v, %v", v, err)
	}
}

func TestRefusalNamesTheOption(t *testing.T) {
	for name, text := range map[Names]string{
		Seed: "WithSeed", IgnoreCase: "WithIgnoreCase", Secret: "WithSecret", BlocksPerKey: "WithBlocksPerKey",
		Metadata: "WithMetadata", Preload: "WithPreload", PrivateCopy: "WithPrivateCopy",
	} {
		if _, err := Parse([]Option{New(name, nil)}, ^name); !errors.Is(err, errs.ErrInvalid) || !strings.Contains(err.Error(), text) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
