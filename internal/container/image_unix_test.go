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

func TestGuardHoldsTheMappingToWhatWasOpened(t *testing.T) {
	first, others := rivals(t)
	others["header alone"] = others["seed"][:headerSize]
	for name, other := range others {
		t.Run(name, func(t *testing.T) {
			var inner, outer Guard
			path := saved(t, first)
			v, err := option.Parse([]option.Option{outer.Option(), inner.Option()}, option.Loading)
			must(t, err)
			watch := v.OnMap
			v.OnMap = func(file []byte, headerSum, checksum uint64) {
				f, err := os.OpenFile(path, os.O_WRONLY, 0)
				must(t, err)
				_, err = f.Write(other)
				must(t, errors.Join(err, f.Close()))
				watch(file, headerSum, checksum)
			}
			image, err := Open(path, Blocked, &v, new(content).attach)
			must(t, err)
			for _, guard := range []*Guard{&inner, &outer} {
				if err := guard.Run(func() {}); !errors.Is(err, errs.ErrTruncated) {
					t.Errorf("got %v", err)
				}
			}
			wantCorrupt(t, verified(image, nil))
		})
	}
}

func TestWriteToFileCutMeanwhile(t *testing.T) {
	path := saved(t, encoded(t, sample(1<<20, nil)))
	image, err := Open(path, Blocked, &option.Values{}, new(content).attach)
	must(t, err)
	_, err = image.WriteTo(writerFunc(func(p []byte) (int, error) { return len(p), os.Truncate(path, 0) }))
	if !errors.Is(err, errs.ErrTruncated) {
		t.Errorf("got %v", err)
	}
	must(t, image.Close())
}
