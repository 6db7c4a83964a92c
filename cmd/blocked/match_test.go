//go:build unix

package main

import (
	"crypto/sha1"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/blocked/blocked/anyfilter"
	"github.com/blocked/blocked/internal/build"
	"github.com/blocked/blocked/internal/testkit"
)

// TestBinaryAnswersAsMatchDoes holds three ways of asking to one answer: Match, --key, and a line of a list.
func TestBinaryAnswersAsMatchDoes(t *testing.T) {
	buildBinary(t)
	inTemp(t)
	digest := fmt.Sprintf("%x", sha1.Sum([]byte("pw")))
	formats := []struct {
		name, list               string
		present, parents, others []string
	}{
		{"lines", "Word\n# x \nb.c\n", []string{"Word", "# x ", "\ufeffWord"}, []string{"a.b.c"}, []string{"word", "Word ", "# x"}},
		{
			"domains", "ads.example.\n", []string{"ads.example.", "ADS.example", " ads.example # c", "0.0.0.0 x.example ads.example", "||ads.example^"},
			[]string{"a.b.ads.example."}, []string{"bads.example", "# ads.example", "@@||ads.example^", "http://ads.example/"},
		},
		{"hashes", digest + "\n", []string{digest, strings.ToUpper(digest) + ":3", " " + digest}, nil, []string{"0" + digest[1:], digest[:32], "pw", "# c", " "}},
	}
	for _, format := range formats {
		makers := []string{"build --kind blocked"}
		for _, k := range build.OtherKinds {
			makers = append(makers, "build --kind "+k.Name)
		}
		for i := range makers {
			makers[i] += " --format " + format.name + " -o"
		}
		if format.name == "lines" {
			makers = append(makers, "dedup --state", "dedup --window 1h --state")
		}
		for i, maker := range makers {
			path := fmt.Sprint(format.name, i)
			call(t, format.list, maker+" "+path, 0, "")
			f := testkit.Must(anyfilter.Open(path))
			for _, text := range slices.Concat(format.present, format.parents, format.others) {
				for flag, match := range map[string]func(string) (bool, error){"--parents=false": f.Match, "--parents": f.MatchParents} {
					matches, err := match(text)
					want := slices.Contains(format.present, text) || flag == "--parents" && slices.Contains(format.parents, text)
					if format.name == "hashes" && flag == "--parents" {
						want = false
					}
					wantStatus := map[bool]int{true: exitOK, false: exitNoMatch}[want]
					if err != nil && format.name == "hashes" && (text != " " || flag == "--parents") {
						wantStatus = exitError
					}
					byKey := exec.Command("blocked", "check", path, flag, "--key", text)
					_ = byKey.Run()
					byLine := run([]string{"check", path, flag}, strings.NewReader(text), io.Discard, io.Discard)
					if matches != want || byKey.ProcessState.ExitCode() != wantStatus || byLine != wantStatus {
						t.Errorf("%s, %s %q: Match gives %v, %v; --key exits with %d, and a list with %d; want %v",
							maker, flag, text, matches, err, byKey.ProcessState.ExitCode(), byLine, want)
					}
				}
			}
			_ = f.Close()
		}
	}
}
