package main

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// printable escapes every character that could act on a terminal, or start a line.
// The escapes are JSON's, so encoded JSON keeps its meaning.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
