package rules

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

const root, module = "../../..", "github.com/blocked/blocked"

// dependencies maps each package, by its folder, to all that it imports, directly or not, outside the standard library.
func dependencies() map[string][]string {
	list := exec.Command("go", "list", "-f", "{{.ImportPath}} {{join .Deps \" \"}}", "./...")
	list.Dir = root
	all := map[string][]string{}
	for line := range strings.Lines(string(testkit.Must(list.Output()))) {
		fields := strings.Fields(line)
		all[strings.TrimPrefix(fields[0][len(module):], "/")] = slices.DeleteFunc(fields[1:], func(path string) bool {
			host, _, _ := strings.Cut(path, "/")
			return !strings.Contains(host, ".")
		})
	}
	return all
}

func TestImports(t *testing.T) {
	everywhere := `zeebo/xxh3|klauspost/cpuid|golang.org/x/sys|dchest/siphash|` + module
	besides := map[string]string{"classic": "|bits-and-blooms/bitset", "bloom": "|bits-and-blooms/bitset", "anyfilter": "|golang.org/x/crypto"}
	for name, imports := range dependencies() {
		isLibrary := !strings.HasPrefix(name, "internal/") && !strings.HasPrefix(name, "cmd/")
		allowed := regexp.MustCompile(everywhere + besides[name])
		for _, path := range imports {
			if isLibrary && (!allowed.MatchString(path) || strings.HasSuffix(path, "/keylist")) || name != "cmd/blocked" && strings.Contains(path, "spf13") {
				t.Errorf("the package %q imports %s", name, path)
			}
		}
	}
}

func TestArchitectureListsEveryPackage(t *testing.T) {
	page := string(testkit.Must(os.ReadFile(root + "/docs/architecture.md")))
	for name := range dependencies() {
		if name != "" && !strings.Contains(page, "`"+name+"`") {
			t.Errorf("docs/architecture.md does not list %s", name)
		}
	}
}

func TestHeadersOnlyDeclare(t *testing.T) {
	files := token.NewFileSet()
	check := func(node ast.Node) bool {
		var header ast.Stmt
		switch s := node.(type) {
		case *ast.IfStmt:
			header = s.Init
		case *ast.SwitchStmt:
			header = s.Init
		case *ast.TypeSwitchStmt:
			header = s.Init
		}
		if assignment, ok := header.(*ast.AssignStmt); header != nil && (!ok || assignment.Tok != token.DEFINE) {
			t.Errorf("%s: this statement belongs on a line of its own", files.Position(header.Pos()))
		}
		return true
	}
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") {
			ast.Inspect(testkit.Must(parser.ParseFile(files, path, nil, 0)), check)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
