package keytext

import "bytes"

// MaxLine is the limit on a line, or a table's row, without its ending.
const MaxLine = 16 << 20

// BOM is the byte-order mark. It is no part of a key: files that were joined have one at the start of any line.
const BOM = "\ufeff"

// TrimBOM returns a line without the marks at its start.
func TrimBOM(line []byte) []byte {
	for bytes.HasPrefix(line, []byte(BOM)) {
		line = line[len(BOM):]
	}
	return line
}

// Verdict says why a line gave no key, or that it gave some.
type Verdict uint8

// The verdicts.
const (
	Keys Verdict = iota
	Empty
	Comment
	Directive
	LocalName
	Exception
	Conditional
	NoBlock
	Malformed
)

var verdictText = [...]string{
	"a key", "empty", "a comment", "a directive", "a local name", "an exception rule", "a rule with options", "a rule that blocks no name", "not a plain domain",
}

func (v Verdict) String() string { return verdictText[v] }
