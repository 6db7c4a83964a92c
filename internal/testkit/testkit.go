// Package testkit holds what the tests of several packages share.
package testkit

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Hashes returns n random values, which depend only on the seed.
func Hashes(seed uint64, n int) []uint64 {
	source := rand.NewPCG(seed, 0)
	hashes := make([]uint64, n)
	for i := range hashes {
		hashes[i] = source.Uint64()
	}
	return hashes
}

// Keys returns the n keys prefix0, prefix1 and so on.
func Keys(prefix string, n int) [][]byte {
	keys := make([][]byte, n)
	for i := range keys {
		keys[i] = fmt.Appendf(nil, "%s%d", prefix, i)
	}
	return keys
}

// Strings returns keys as strings.
func Strings(keys [][]byte) []string {
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = string(key)
	}
	return texts
}

// Scaled returns n, or a tenth of it under -short, which the emulated and race runs use.
func Scaled(n int) int {
	if testing.Short() {
		return max(1, n/10)
	}
	return n
}

// CheckRate fails if hits among that many probes of absent keys are more than
// four standard deviations above what the target rate gives.
func CheckRate(tb testing.TB, hits, probes uint64, target float64) {
	tb.Helper()
	expected := float64(probes) * target
	bound := expected + 4*math.Sqrt(expected*(1-target))
	report := tb.Logf
	if float64(hits) > bound {
		report = tb.Errorf
	}
	report("%d hits in %d probes: %.3f of the target %g (bound %.3f)", hits, probes, float64(hits)/expected, target, bound/expected)
}

// Must returns value, and panics on an error. It is for set-up that cannot fail.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Panics fails unless call panics with a message that contains want.
func Panics(tb testing.TB, want string, call func()) {
	tb.Helper()
	defer func() {
		tb.Helper()
		if message, _ := recover().(string); !strings.Contains(message, want) {
			tb.Errorf("got the panic message %q, want one with %q", message, want)
		}
	}()
	call()
}

// Words is the path of the word list in Debian's package wamerican-insane.
const Words = "/usr/share/dict/american-english-insane"

// RealList returns the path of a public key list, which is kept beside the checkout and not in it.
func RealList(tb testing.TB, name string) string {
	tb.Helper()
	return Need(tb, filepath.Join(checkout, "..", "shared", "keys", name))
}

// checkout is found before any test changes the working directory.
var checkout = func() string {
	dir := Must(os.Getwd())
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".ci")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}()

// Need returns path if that file exists. If not, it skips the test, or fails it in CI.
func Need(tb testing.TB, path string) string {
	tb.Helper()
	if _, err := os.Stat(path); err != nil {
		Unavailable(tb, fmt.Sprint("the key list is not installed: ", err))
	}
	return path
}

// Unavailable skips a test that this machine cannot run, or fails it in CI.
func Unavailable(tb testing.TB, why string) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatal("CI must run this test, but ", why)
	}
	tb.Skip(why)
}

// Lines returns the lines of a file that Need accepts.
func Lines(tb testing.TB, path string) [][]byte {
	tb.Helper()
	return bytes.Split(bytes.TrimSpace(Must(os.ReadFile(Need(tb, path)))), []byte("\n"))
}
