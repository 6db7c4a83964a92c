package kindtest

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/testkit"
)

// Each golden file holds Key0 to Key399. Releases wrote these files: never write them again.
var (
	goldenKeys    = testkit.Keys("Key", 400)
	goldenOptions = options{blocked.WithSeed(42), blocked.WithMetadata(map[string]string{"name": "golden"})}
	// goldenPassed is how many of Absent0 to Absent19999 each reports present.
	goldenPassed = map[string]int{"blocked": 119, "scalable": 11, "window": 48, "counting": 156, "fuse": 88, "cuckoo": 129, "quotient": 147, "ribbon": 183}
)

func (k kind) goldenPath() string { return filepath.Join("..", "..", "testdata", "v1", k.name+".blk") }
func (k kind) golden() []byte     { return testkit.Must(os.ReadFile(k.goldenPath())) }

func TestGoldenFiles(t *testing.T) {
	absent := testkit.Keys("Absent", 20000)
	eachKind(t, func(t *testing.T, k kind) {
		data, replaced := k.golden(), k.zero()
		if n, err := replaced.ReadFrom(bytes.NewReader(append(data, 1))); err != nil || n != int64(len(data)) {
			t.Fatal(n, err)
		}
		forms := []probed{testkit.Must(k.readFile(k.goldenPath())), replaced, testkit.Must(k.build(400, 0.01, goldenKeys, goldenOptions...))}
		if k.open != nil {
			m := testkit.Must(k.open(k.goldenPath()))
			defer m.Close()
			forms = append(forms, m, testkit.Must(k.view(append([]byte{0}, data...)[1:])))
		}
		for i, f := range forms {
			if hits(f, goldenKeys) != 400 || hits(f, absent) != goldenPassed[k.name] || f.Metadata()["name"] != "golden" || !bytes.Equal(saved(f), data) {
				t.Errorf("form %d: %d keys, %d false positives, or other bytes", i, hits(f, goldenKeys), hits(f, absent))
			}
		}
	})
}

func TestSecretsAndCaseAreSaved(t *testing.T) {
	secret := blocked.WithSecret([16]byte{1})
	eachType(t, func(t *testing.T, k kind) {
		f, path := testkit.Must(k.build(400, 0.01, goldenKeys, secret, blocked.WithIgnoreCase())), filepath.Join(t.TempDir(), "f")
		if err := f.WriteFile(path); err != nil {
			t.Fatal(err)
		}
		for _, opts := range []options{nil, {blocked.WithSecret([16]byte{2})}} {
			if _, err := k.readFile(path, opts...); !errors.Is(err, blocked.ErrSecret) {
				t.Errorf("a wrong or missing secret: %v", err)
			}
		}
		if err := f.UnmarshalBinary(testkit.Must(f.MarshalBinary())); err != nil || hits(testkit.Must(k.readFile(path, secret)), testkit.Keys("kEY", 400)) != 400 {
			t.Errorf("keys are absent: %v", err)
		}
	})
}

func TestKindsRefuseEachOther(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		for _, other := range kinds {
			if _, err := k.readFile(other.goldenPath()); errors.Is(err, blocked.ErrKind) == (other.name == k.name) {
				t.Errorf("a %s file: %v", other.name, err)
			}
		}
		series := io.MultiReader(bytes.NewReader(k.golden()), bytes.NewReader(k.golden()))
		for i := range 3 {
			if _, err := k.read(series); (err == nil) != (i < 2) || errors.Is(err, io.EOF) != (i == 2) {
				t.Errorf("filter %d of a series of 2: %v", i, err)
			}
		}
	})
}

func TestMappingCloses(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		if k.open == nil {
			return
		}
		m := testkit.Must(k.open(k.goldenPath()))
		if err := errors.Join(m.Verify(), m.Close(), m.Close()); err != nil {
			t.Error(err)
		}
		testkit.Panics(t, "closed", func() { m.ContainsHash(1) })
		testkit.Panics(t, "closed", func() { hits(m, goldenKeys) })
		testkit.Panics(t, "closed", func() { m.Stats() })
		testkit.Panics(t, "closed", func() { m.Metadata() })
		testkit.Panics(t, "closed", func() { m.HashUint64(1) })
		testkit.Panics(t, "closed", func() { _ = m.Verify() })
		testkit.Panics(t, "closed", func() { saved(m) })
	})
}
