package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// writeJSON prints a report. It escapes whatever a terminal might act on, which is more than encoding/json does.
func writeJSON[Report any](w io.Writer, report Report) error {
	text, err := json.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	var b strings.Builder
	for line := range strings.SplitSeq(string(text), "\n") {
		fmt.Fprintln(&b, printable(line))
	}
	_, err = io.WriteString(w, b.String())
	return err
}
