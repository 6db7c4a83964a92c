// Command apirecord compares the exported API with its record, api/library.txt. Run it at the repository's root.
// It fails if a recorded line no longer holds, or if something exported is not recorded. With -add, it records the latter.
package main

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"log"
	"os"
	"os/exec"
	"path"
	"strings"

	"github.com/blocked/blocked/internal/tools/record"
)

func main() {
	log.SetFlags(0)
	add := flag.Bool("add", false, "record what is new")
	flag.Parse()
	var lines []string
	for _, module := range []string{".", "adapters/pebble"} {
		packages, err := publicPackages(module)
		if err != nil {
			log.Fatal(err)
		}
		for _, p := range packages {
			lines = append(lines, describe(p)...)
		}
	}
	if err := record.Check("api/library.txt", lines, *add); err != nil {
		log.Fatal(err)
	}
}

// publicPackages loads what the compiler exports of each package in a module that users can import.
func publicPackages(module string) (packages []*types.Package, err error) {
	list := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}} {{.Name}} {{.Export}}", "./...")
	list.Dir, list.Stderr = module, os.Stderr
	out, err := list.Output()
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		if strings.Contains(fields[0], "/internal/") || fields[1] == "main" {
			continue
		}
		p, err := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(fields[2]) }).Import(fields[0])
		if err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
}

// describe returns a line for each thing in p that a program can rely on.
func describe(p *types.Package) (lines []string) {
	say := func(format string, args ...any) {
		lines = append(lines, path.Base(p.Path())+": "+fmt.Sprintf(format, args...))
	}
	for _, name := range p.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch o := p.Scope().Lookup(name).(type) {
		case *types.Const:
			say("const %s %s = %s", name, spell(o.Type()), o.Val())
		case *types.Var:
			say("var %s %s", name, spell(o.Type()))
		case *types.Func:
			say("func %s%s", name, signature(o.Signature()))
		case *types.TypeName:
			describeType(name, o.Type(), say)
		}
	}
	return lines
}

func describeType(name string, t types.Type, say func(format string, args ...any)) {
	if named, ok := t.(*types.Named); ok {
		name += typeParameters(named.TypeParams())
	}
	if types.Comparable(t) {
		say("type %s is comparable", name)
	}
	switch u := t.Underlying().(type) {
	case *types.Interface:
		// One line, since a new method breaks those who implement it.
		var methods []string
		for m := range u.Methods() {
			methods = append(methods, "unexported")
			if m.Exported() {
				methods[len(methods)-1] = m.Name() + signature(m.Signature())
			}
		}
		say("type %s interface { %s }", name, strings.Join(methods, "; "))
		return
	case *types.Struct:
		say("type %s struct", name)
		for i := range u.NumFields() {
			if field := u.Field(i); field.Exported() {
				say("field %s", strings.TrimSpace(fmt.Sprintf("%s.%s %s %s", name, field.Name(), spell(field.Type()), u.Tag(i))))
			}
		}
	default:
		say("type %s %s", name, spell(u))
	}
	for prefix, receiver := range map[string]types.Type{"": t, "*": types.NewPointer(t)} {
		for m := range types.NewMethodSet(receiver).Methods() {
			if method := m.Obj().(*types.Func); method.Exported() {
				say("method (%s%s) %s%s", prefix, name, method.Name(), signature(method.Signature()))
			}
		}
	}
}

func spell(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

// signature leaves out the names of parameters, which may change.
func signature(s *types.Signature) string {
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
		}
		return types.NewTuple(vars...)
	}
	bare := types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic())
	return typeParameters(s.TypeParams()) + strings.TrimPrefix(spell(bare), "func")
}

func typeParameters(list *types.TypeParamList) string {
	var each []string
	for p := range list.TypeParams() {
		each = append(each, p.Obj().Name()+" "+spell(p.Constraint()))
	}
	if each == nil {
		return ""
	}
	return "[" + strings.Join(each, ", ") + "]"
}
