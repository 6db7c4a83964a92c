package keylist

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/blocked/blocked/internal/keytext"
)

// Syntax is one way in which a list is written.
type Syntax struct {
	Name, Example string
	// Flags choose it, where it is not detected. They are empty if it cannot be read.
	Flags string

	// claim says whether a sample is in this syntax, and what follows from that.
	claim func(*sample) (finding, bool)
}

// Syntaxes is in the order of detection. The rows for domains and digests are those of keytext.Syntaxes, which parse them.
var Syntaxes = slices.Concat([]Syntax{
	{"web page", "<!DOCTYPE html>", "", refusing(`(?i)^\s*<(!doctype html|html|head|body)[\s>]`, "this is a web page, not a list; the download may have failed")},
	{"server error", "404: Not Found", "", refusing(`(?i)^\s*(([45]\d\d:? )(not found|forbidden|unauthorized|too many requests|invalid request).{0,40}|error code: \d+)\s*$`,
		"this is a web server's error message, not a list; the download has failed")},
	{"Git LFS pointer", "version https://git-lfs.github.com/spec/v1", "", refusing(`^version https://git-lfs\.`, "this is a pointer of Git LFS, not the list; fetch that with git lfs pull")},
	{"XML", `<?xml version="1.0"?>`, "", refusing(`^\s*<\?xml\s`, "this is XML or a web page, not a list; put its keys on lines of their own")},
	{"JSON document", `[ {"id": "a1"},`, "", claimJSONDocument},
	{"jsonl", `{"user": {"id": "a1"}}`, "--field user.id", claimJSONLines},
}, lineSyntaxes(), []Syntax{
	{"csv", "7,ann@example.com", "--column 2", claimTable},
	{"fields", "192.0.2.1 12", "--delimiter space --column 1", claimFields},
	{"lines", "any text at all", "--format lines", claimLines},
})

func lineSyntaxes() (rows []Syntax) {
	for i, syntax := range keytext.Syntaxes {
		rows = append(rows, Syntax{syntax.Name, syntax.Example, "--format " + syntax.Type.String(), func(s *sample) (finding, bool) { return s.claimRow(i) }})
	}
	return rows
}

func refusing(pattern, problem string) func(*sample) (finding, bool) {
	start := regexp.MustCompile(pattern)
	return func(s *sample) (finding, bool) {
		return finding{refusal: fmt.Errorf("%s", problem)}, start.Match(keytext.TrimBOM(s.text[:min(len(s.text), 1024)]))
	}
}

// Help lists the syntaxes that can be read.
func Help() string {
	var b strings.Builder
	for _, s := range Syntaxes {
		if s.Flags != "" {
			fmt.Fprintf(&b, "\n  %-10s %-30s %s", s.Name, s.Flags, s.Example)
		}
	}
	return b.String()
}
