package compat

import (
	"bytes"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

const (
	realPath    = "github.com/bits-and-blooms/bloom/v3"
	classicPath = "github.com/blocked/blocked/classic"
	bloomPath   = "github.com/blocked/blocked/bloom"
)

// exported returns the type of each of a package's names and methods, without the names of parameters.
func exported(path string) map[string]string {
	pkg := testkit.Must(importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(strings.TrimSpace(string(testkit.Must(exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()))))
	}).Import(path))
	api, parameter := map[string]string{}, regexp.MustCompile(`(\(|, )\w+ `)
	add := func(name string, object types.Object) {
		if object.Exported() {
			api[name] = parameter.ReplaceAllString(types.TypeString(object.Type(), types.RelativeTo(pkg)), "$1")
		}
	}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		add(name, object)
		if _, isType := object.(*types.TypeName); isType && object.Exported() {
			for mark, receiver := range map[string]types.Type{"": object.Type(), "*": types.NewPointer(object.Type())} {
				for method := range types.NewMethodSet(receiver).Methods() {
					add(mark+name+"."+method.Obj().Name(), method.Obj())
				}
			}
		}
	}
	return api
}

func TestEveryNameIsThere(t *testing.T) {
	want := exported(realPath)
	for path, leftOut := range map[string][]string{
		classicPath: nil,
		bloomPath:   {"*BloomFilter.BitSet", "*BloomFilter.TestLocations", "From", "FromWithM", "Locations"},
	} {
		got := exported(path)
		var differ []string
		for name, signature := range want {
			if got[name] != signature {
				differ = append(differ, name+got[name])
			}
		}
		slices.Sort(differ)
		if !slices.Equal(differ, leftOut) || len(want) < 30 {
			t.Errorf("of %d names, %s lacks or changes %v; want %v", len(want), path, differ, leftOut)
		}
	}
}

func TestSampleBehavesTheSameWithEachImport(t *testing.T) {
	source, outputs := testkit.Must(os.ReadFile("sample/main.go")), map[string]string{}
	for _, path := range []string{realPath, classicPath, bloomPath} {
		file := filepath.Join(t.TempDir(), "main.go")
		if err := os.WriteFile(file, bytes.Replace(source, fmt.Appendf(nil, "%q", realPath), fmt.Appendf(nil, "bloom %q", path), 1), 0o644); err != nil {
			t.Fatal(err)
		}
		run := exec.Command("go", "run", file)
		run.Stdin, run.Stderr = bytes.NewReader(testkit.Must(os.ReadFile("../testdata/v1/classic.bin"))), os.Stderr
		outputs[path] = string(testkit.Must(run.Output()))
		if outputs[path] != outputs[realPath] || !strings.Contains(outputs[path], "\n200 ") {
			t.Errorf("with %s it prints\n%s\nand with the real library\n%s", path, outputs[path], outputs[realPath])
		}
	}
}
