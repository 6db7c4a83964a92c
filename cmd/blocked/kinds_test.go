package main

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/blocked/blocked/cuckoo"
	"github.com/blocked/blocked/internal/build"
	"github.com/blocked/blocked/internal/testkit"
)

func TestEveryKindIsBuiltAndRead(t *testing.T) {
	keys := numbered("Key", 5000)
	inTemp(t, "list", keys+keys+strings.Repeat("Key7\n", 20_000), "secret", "0123456789abcdef")
	planned := decode[planReport](t, call(t, "", "plan --capacity 5000 --fp-rate 0.39% --json", 0, ""))
	for i, k := range build.OtherKinds {
		line := "build list -o f --ignore-case --secret-file secret --fp-rate 0.39% --kind " + k.Name
		s := decode[buildSummary](t, call(t, "", line+" --json", 0, ""))
		slack := map[string]float64{"ribbon": 0.03}[k.Name] // it may need one more layer
		if s.Kind != k.Name || s.Distinct != 5000 || !s.Exact || math.Abs(float64(s.Stats.Bytes)/float64(planned.Kinds[i].Bytes)-1) > slack {
			t.Errorf("%+v, for the plan %+v", s, planned.Kinds[i])
		}
		call(t, strings.ToUpper(keys), "check f -c --secret-file secret", 0, "5000")
		call(t, "", "info f", 0, k.Name)
		call(t, "", "verify f --canary", 0, "ok")
		call(t, "", "merge f f -o g", 2, k.Name)
		call(t, "", line+" --capacity 4999", 2, "--capacity")
		call(t, "", line+" --blocks-per-key 2", 2, "only for --kind blocked")
		call(t, "", line+" --fp-rate 1e-30", 2, "would work")

		data := testkit.Must(os.ReadFile("f"))
		data[len(data)-100] ^= 1
		write(t, "f", string(data))
		call(t, "", "verify f", 2, "checksum")
	}
	call(t, "", "build list -o f --kind xor", 2, "none of blocked, fuse")
	call(t, "", "plan --capacity 1M --fp-rate 1e-10", 0, "cuckoo filter cannot")

	call(t, "", "build list -o f --kind cuckoo --capacity 6000", 0, "for 6000 keys")
	if f := testkit.Must(cuckoo.ReadFile("f")); !f.RemoveString("Key7") || f.ContainsString("Key7") {
		t.Error("a repeated key was added more than once")
	}
}

func TestLargeBuildsPointToRibbon(t *testing.T) {
	inTemp(t, "large", numbered("Key", 100_000), "small", numbered("Key", 50_000))
	for line, want := range map[string]bool{
		"large": true, "large --kind fuse --fp-rate 1e-3": true, "large --kind fuse --fp-rate 0.39%": false,
		"large --kind ribbon": false, "large --capacity 200k": false, "small": false,
	} {
		var said strings.Builder
		status := run(strings.Fields("build -o f "+line), nil, &said, &said)
		if status != 0 || strings.Contains(said.String(), "--kind ribbon would take") != want {
			t.Errorf("%s: %s", line, said.String())
		}
	}
}
