//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/blocked/blocked/benchmarks/internal/harness"
)

func init() { suites = append(suites, suite{"syntaxes", measureSyntaxes}) }

// listSyntaxes give each line from a random number. Every line of one syntax has the same length.
var listSyntaxes = []struct{ name, head, line, flags string }{
	{"a hosts file", "", "0.0.0.0 ads-%016x.example.com", ""},
	{wildcards, "", "*.ads-%016x.example.com", ""},
	{"Adblock rules", "[Adblock Plus 2.0]\n", "||ads-%016x.example.com^$important", ""},
	{"dnsmasq rules", "", "address=/ads-%016x.example.com/#", ""},
	{"Unbound rules", "server:\n", `local-zone: "ads-%016x.example.com." always_null`, ""},
	{"a DNS response policy zone", "$TTL 60\n", "ads-%016x.example.com CNAME .", ""},
	{"the output of sha256sum", "", "%016x%016[1]x%016[1]x%016[1]x  photos/img.jpg", ""},
	{bsdChecksums, "", "SHA256 (photos/img.jpg) = %016x%016[1]x%016[1]x%016[1]x", ""},
	{"digests in a CSV column", "sum,size\n", "%016x%016[1]x,1024", "--column sum --format hashes"},
	{"a field of JSON Lines", "", jsonLine, "--field user.id"},
}

// The manual leaves these two out, since each is much like another.
const wildcards, bsdChecksums = "wildcard domains", "BSD checksums"

const jsonLine = `{"t":1700000000,"user":{"id":"%016x"},"path":"/index.html"}`

func scattered(i int) uint64 { return uint64(i+1) * 0x9e3779b97f4a7c15 }

func measureSyntaxes(r *harness.Run) {
	s := newShell()
	defer os.RemoveAll(s.dir)
	lines := harness.Pick(r, 8e3, 1e6, int(4e6))
	size := inWords(lines)
	for _, syntax := range listSyntaxes {
		s.writeLines("list", lines, func(buf []byte, i int) []byte {
			if i == 0 {
				buf = append(buf, syntax.head...)
			}
			return fmt.Appendf(buf, syntax.line, scattered(i))
		})
		compare := func() {
			s.compareWithLines(r, size, syntax.name, lines, len(fmt.Sprintf(syntax.line, 0)), "list "+syntax.flags)
		}
		if syntax.name == wildcards || syntax.name == bsdChecksums {
			r.Internally(compare)
		} else {
			compare()
		}
	}
	s.writeRanges("ranges", lines)
	s.compareWithLines(r, size, "a folder of Pwned Passwords range files", lines, 35+len(":12\r"), "ranges")
	s.measureDedupField(r, size, lines)
}

// compareWithLines times a build beside one of plain lines of the same length.
func (s *shell) compareWithLines(r *harness.Run, size, name string, lines, length int, args string) {
	padding := strings.Repeat("z", length-16)
	s.writeLines("plain", lines, func(buf []byte, i int) []byte { return fmt.Appendf(buf, "%s%016x", padding, scattered(i)) })
	work, command := "Building from "+name, "blocked build -o out "+args
	r.Measure(size, 7, []harness.Case{s.timed(work, "that syntax", lines, command), s.timed(work, "plain lines", lines, "blocked build -o out plain")})
	r.AtMost(size, work+", to plain lines of the same length", r.Time(size, work, "that syntax"), r.Time(size, work, "plain lines"), 3)
}

// writeRanges makes files of about the size of Pwned Passwords'.
func (s *shell) writeRanges(folder string, lines int) {
	const perFile = 1000
	check(os.Mkdir(filepath.Join(s.dir, folder), 0o755))
	for file := range lines / perFile {
		var text []byte
		for i := range perFile {
			text = fmt.Appendf(text, "%016X%016[1]XABC:12\r\n", scattered(file*perFile+i))
		}
		check(os.WriteFile(filepath.Join(s.dir, folder, fmt.Sprintf("%05X.txt", file)), text, 0o644))
	}
}

func (s *shell) measureDedupField(r *harness.Run, size string, lines int) {
	const work, ours, theirs = "Dropping repeats from JSON Lines", "dedup --field", "jq with awk"
	s.writeLines("list", lines, func(buf []byte, i int) []byte { return fmt.Appendf(buf, jsonLine, scattered(i/2)) })
	cases := []harness.Case{s.timed(work, ours, lines, "blocked dedup --field user.id list >/dev/null")}
	if _, err := exec.LookPath("jq"); err == nil {
		cases = append(cases, s.timed(work, theirs, lines, `jq -r .user.id list | paste - list | awk -F '\t' '!seen[$1]++ { print $2 }' >/dev/null`))
	} else {
		r.Notes = append(r.Notes, "jq is not installed, and so is left out.")
	}
	r.Measure(size, 3, cases)
	r.Faster(size, work+" with `"+ours+"`, to "+theirs, r.Time(size, work, ours), r.Time(size, work, theirs), 5)
}
