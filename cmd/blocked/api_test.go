package main

import (
	"flag"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/blocked/blocked/internal/tools/record"
)

var addToRecord = flag.Bool("add", false, "record new flags and JSON fields")

func jsonFields(prefix string, t reflect.Type) (lines []string) {
	switch t.Kind() {
	case reflect.Pointer:
		return jsonFields(prefix, t.Elem())
	case reflect.Slice:
		return jsonFields(prefix+"[]", t.Elem())
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				lines = append(lines, jsonFields(prefix+"."+name, field.Type)...)
			}
		}
		return lines
	}
	return []string{prefix + " " + t.String()}
}

func TestFlagsAndJSONFieldsStay(t *testing.T) {
	lines := []string{fmt.Sprintf("exit: ok %d, no match %d, error %d", exitOK, exitNoMatch, exitError)}
	for _, cmd := range commands() {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			lines = append(lines, fmt.Sprintf("%s: --%s %s, by default %q", cmd.Name(), f.Name, f.Value.Type(), f.DefValue))
			if f.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("%s: -%s is --%s", cmd.Name(), f.Shorthand, f.Name))
			}
		})
	}
	for name, report := range map[string]reflect.Type{
		"build": reflect.TypeFor[buildSummary](), "info": reflect.TypeFor[infoReport](),
		"plan": reflect.TypeFor[planReport](), "verify": reflect.TypeFor[verifyReport](),
	} {
		lines = append(lines, jsonFields(name+": JSON ", report)...)
	}
	if err := record.Check("../../api/command.txt", lines, *addToRecord); err != nil {
		t.Error(err)
	}
}
