// Command gen writes the methods that every kind of filter has, so that they have the same names
// and behaviour in every package. Run it with "go generate ./internal/tools/gen".
//
// A kind's own code works on hashes. The templates say what it must define.
package main

//go:generate go run . ../../..

import (
	"bytes"
	"embed"
	"go/format"
	"log"
	"os"
	"path/filepath"
	"strings"
	"text/template"
)

//go:embed *.tmpl
var sources embed.FS

// A verb is one thing to do with a key. It becomes a method for each type of key, singly and in batches.
type verb struct {
	Name, Doc string
	Result    string // of the single form
	// BatchDoc is empty if there is no batch form. Answers names its parameter for results, if it has one.
	BatchDoc, Answers, BatchResult string
	// Note says what differs by kind.
	Note string
}

func (v verb) noting(note string) verb {
	v.Note = note
	return v
}

// Fails reports whether the verb can return an error.
func (v verb) Fails() bool { return strings.Contains(v.Result, "error") }

var (
	contains = verb{
		Name: "Contains", Doc: "reports whether the key may be in the filter. False means that it is not.", Result: "bool",
		BatchDoc: "sets found[i] to Contains(keys[i]), and returns how many are true.", Answers: "found", BatchResult: "int",
	}
	add        = verb{Name: "Add", Doc: "adds a key. The filter does not keep the slice.", BatchDoc: "adds the keys."}
	testAndAdd = verb{
		Name: "TestAndAdd", Doc: "adds a key, and reports whether it was (probably) there before.", Result: "bool",
		BatchDoc: "sets found[i] to TestAndAdd(keys[i]), in order, and returns how many are true:\n// the keys that were there before, not the new ones.",
		Answers:  "found", BatchResult: "int",
	}
	tryAdd = verb{
		Name: "TryAdd", Doc: "adds a key. If there is no room, the error matches [blocked.ErrFull]\n// or [blocked.ErrTooLarge], and the filter is unchanged.", Result: "error",
		BatchDoc:    "adds the keys in order, up to the first error. It returns how many it got through,\n// new or not: keys[:n] are in the filter, and n is len(keys) unless there is an error.",
		BatchResult: "(int, error)",
	}
	tryTestAndAdd = verb{
		Name: "TryTestAndAdd", Doc: "is TryAdd, and also reports whether the key was (probably) there before.", Result: "(bool, error)",
		BatchDoc: "is TryAddBatch, and also sets found[i] to the answer for each key that it got through.\n// Its count is of those keys, and not of the answers that are true.",
		Answers:  "found", BatchResult: "(int, error)",
	}
	remove = verb{
		Name: "Remove", Doc: "undoes one add of a key. If the key is reported absent, it changes nothing and returns false.\n" +
			"// Remove only keys that were added: removing a false positive can make other keys absent.", Result: "bool",
		BatchDoc: "sets removed[i] to Remove(keys[i]), in order, and returns how many are true.", Answers: "removed", BatchResult: "int",
	}
	count = verb{Name: "Count", Doc: "estimates how many times a key is in the filter. It is never too low,\n// but [MaxCount] stands for that many or more.", Result: "int"}
)

// What an add does with a key that is there already.
const (
	takesRoom = "A key that is there already is added again: each copy takes room, and needs a Remove of its own."
	counted   = "A key that is there already is counted again, and each add needs a Remove of its own."
	skipped   = "A key that is there already takes no more room."
	journaled = "Only a new key is written to the journal. After a failed write or sync, every add returns that error."
	renewed   = "A key that is there already is renewed: its period starts again."
)

// methods is some verbs, and the type that has them.
type methods struct {
	Type  string
	Verbs []verb
	// Pipelined asks for batch loops that call the single form, after the type's method prefetch.
	Pipelined bool
}

// savable is a type that can be saved and loaded.
type savable struct {
	Name string
	// Shared is true if goroutines may change it at once. Its metadata is then from container.ShareMetadata.
	Shared bool
	// Series is true if it is saved as several containers, and has a base in place of a core.
	// It defines WriteTo, ReadFrom, UnmarshalBinary, savedSize and checkMetadata.
	Series bool
}

type kind struct {
	Package string
	Methods []methods
	Types   []savable // none if the package saves and loads in its own way
	// Flat is true if the payload is one slice of bytes, the field data, which can be mapped.
	Flat bool
	// Checked is true if Verify also calls core's method check.
	Checked bool
	// Static is true if a Builder makes the filter from all its keys. Mixes is true if it mixes their hashes first.
	Static, Mixes bool
	// Journaled is true if package durable keeps files of this kind.
	Journaled bool
	// Keep names a method that gives ReadFrom an option of the receiver's, beside its secret.
	Keep string
}

// Root reports whether this is the root package. Its methods that take keys are written by hand, for speed, and it has no base.
func (k kind) Root() bool { return k.Package == "blocked" }

func (k kind) choose(inRoot, elsewhere string) string {
	if k.Root() {
		return inRoot
	}
	return elsewhere
}

// Name qualifies one of the root's names.
func (k kind) Name(name string) string { return k.choose(name, "blocked."+name) }

// Live is the call that panics for a zero or closed filter.
func (k kind) Live() string { return k.choose("live()", "base.Live()") }

// IsZero is the test for a zero filter.
func (k kind) IsZero() string { return k.choose("data == nil", "base.IsZero()") }

// Hasher is the field that hashes keys.
func (k kind) Hasher() string { return k.choose("hasher", "base") }

// Metadata is the field that holds the metadata.
func (k kind) Metadata() string { return k.choose("metadata", "base.Metadata") }

// Hashers returns the types that have hashing and metadata of their own.
func (k kind) Hashers() []string {
	names := []string{"core"}
	for _, t := range k.Types {
		if t.Series {
			names = append(names, t.Name)
		}
	}
	return names
}

// files returns the template of each of the kind's files, by the file's path in the repository.
func (k kind) files() map[string]string {
	if k.Root() {
		return map[string]string{"file_gen.go": "file.tmpl", "mmap.go": "mmap.tmpl"}
	}
	files := map[string]string{filepath.Join(k.Package, "file_gen.go"): "file.tmpl", filepath.Join(k.Package, "keys_gen.go"): "keys.tmpl"}
	if k.Static {
		files[filepath.Join(k.Package, "builder_gen.go")] = "builder.tmpl"
	}
	if len(k.Types) == 0 {
		delete(files, filepath.Join(k.Package, "file_gen.go"))
	}
	return files
}

var (
	plain              = []savable{{Name: "Filter"}}
	plainAndConcurrent = []savable{{Name: "Filter"}, {Name: "Concurrent", Shared: true}}
	staticMethods      = []methods{{"core", []verb{contains}, false}, {"Builder", []verb{add}, false}}
	fingerprintMethods = []methods{
		{"core", []verb{contains}, false}, {"Filter", []verb{tryAdd.noting(takesRoom), tryTestAndAdd.noting(takesRoom), remove}, true},
	}
)

var kinds = []kind{
	{Package: "blocked", Types: plainAndConcurrent, Flat: true, Journaled: true},
	{Package: "scalable", Types: plainAndConcurrent, Journaled: true, Methods: []methods{
		{"core", []verb{contains, tryAdd.noting(skipped), tryTestAndAdd.noting(skipped)}, false},
	}},
	{
		Package: "window", Keep: "clockOption", Types: []savable{{Name: "Filter", Shared: true}, {Name: "Growing", Shared: true, Series: true}},
		Methods: []methods{
			{"core", []verb{contains, add.noting(renewed), testAndAdd.noting(renewed)}, false},
			{"Growing", []verb{contains, tryAdd.noting(renewed), tryTestAndAdd.noting(renewed)}, false},
		},
	},
	{Package: "counting", Types: plain, Flat: true, Methods: []methods{
		{"core", []verb{contains, count}, false}, {"Filter", []verb{add.noting(counted), testAndAdd.noting(counted), remove}, true},
	}},
	{Package: "fuse", Types: plain, Flat: true, Static: true, Methods: staticMethods},
	{Package: "ribbon", Types: plain, Flat: true, Static: true, Mixes: true, Methods: staticMethods},
	{Package: "durable", Methods: []methods{
		{"core", []verb{contains, tryAdd.noting(journaled), tryTestAndAdd.noting(journaled)}, false},
	}},
	{Package: "cuckoo", Types: plain, Flat: true, Methods: fingerprintMethods},
	{Package: "quotient", Types: plain, Flat: true, Checked: true, Methods: fingerprintMethods},
}

// generate returns the content of each file, by its path in the repository.
func generate() (map[string][]byte, error) {
	templates, err := template.New("").Funcs(template.FuncMap{
		"private": func(name string) string { return strings.ToLower(name[:1]) + name[1:] },
	}).ParseFS(sources, "*.tmpl")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, k := range kinds {
		for path, name := range k.files() {
			text := bytes.NewBufferString("// Code generated by internal/tools/gen. DO NOT EDIT.\n\n")
			if err := templates.ExecuteTemplate(text, name, k); err != nil {
				return nil, err
			}
			files[path], err = format.Source(text.Bytes())
			if err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gen REPOSITORY")
	}
	files, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	for path, content := range files {
		if err := os.WriteFile(filepath.Join(os.Args[1], path), content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
