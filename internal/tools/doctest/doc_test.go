package doctest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

func pages() []string {
	return append(testkit.Must(filepath.Glob("../../../*.md")), testkit.Must(filepath.Glob("../../../docs/*.md"))...)
}

func read(path string) string { return string(testkit.Must(os.ReadFile(path))) }

const module = "github.com/blocked/blocked"

// imports are the packages that a snippet may name.
var imports = []string{
	"bytes", "errors", "expvar", "fmt", "log", "time",
	module, module + "/anyfilter", module + "/counting", module + "/cuckoo", module + "/durable", module + "/fuse", module + "/quotient", module + "/reload", module + "/ribbon", module + "/scalable", module + "/window",
}

// A snippet is the body of a function that returns an error, and may use a filter f.
func TestSnippetsCompile(t *testing.T) {
	var body, head strings.Builder
	for _, page := range pages() {
		text := read(page)
		for _, at := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatchIndex(text, -1) {
			line := 1 + strings.Count(text[:at[2]], "\n")
			fmt.Fprintf(&body, "func _(f *blocked.Filter) error {{\n//line %s:%d\n%s}\nreturn nil\n}\n", filepath.Base(page), line, text[at[2]:at[3]])
		}
	}
	for _, path := range imports {
		if strings.Contains(body.String(), filepath.Base(path)+".") {
			fmt.Fprintf(&head, "import %q\n", path)
		}
	}
	if body.Len() == 0 {
		t.Fatal("no snippet was found")
	}
	dir := t.TempDir()
	source, overlay := filepath.Join(dir, "snippets.go"), filepath.Join(dir, "overlay.json")
	for path, content := range map[string][]byte{
		source:  []byte("package doctest\n" + head.String() + body.String()),
		overlay: testkit.Must(json.Marshal(map[string]map[string]string{"Replace": {"snippets.go": source}})),
	} {
		if err := os.WriteFile(path, content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if out, err := exec.Command("go", "build", "-overlay", overlay, ".").CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages() {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(read(page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			heading := regexp.MustCompile(`(?mi)^#+ ` + strings.ReplaceAll(link[2], "-", ":?[ -]") + `$`)
			if _, err := os.Stat(target); err != nil || link[2] != "" && !heading.MatchString(read(target)) {
				t.Errorf("%s: %s leads nowhere", page, link[0])
			}
		}
	}
}
