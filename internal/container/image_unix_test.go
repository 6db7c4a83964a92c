//go:build unix

package container

import (
	"errors"
	"os"
	"testing"

	"github.com/blocked/blocked/internal/errs"
	"github.com/blocked/blocked/internal/option"
)

func TestVerifyFileCutWhileMapped(t *testing.T) {
	path := saved(t, encoded(t, sample(1<<20, nil)))
	image, err := Open(path, Blocked, &option.Values{}, new(content).attach)
	must(t, err)
	must(t, os.Truncate(path, 1<<16))
	if err := verified(image, nil); !errors.Is(err, errs.ErrTruncated) {
		t.Errorf("got %v", err)
	}
}
