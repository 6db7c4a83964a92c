package keytext

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"
)

func addExamples(f *testing.F, t Type) {
	for _, s := range Syntaxes {
		if s.Type == t {
			f.Add(s.Example, true)
		}
	}
}

// FuzzRules covers the parser of each syntax of domains.
func FuzzRules(f *testing.F) {
	addExamples(f, Domain)
	f.Add("$ORIGIN z.\n@ SOA a. b. (\n1 )\n$ORIGIN c\nd 1 IN A 0.0.0.0\n e.z. CNAME rpz-passthru.", false)
	f.Fuzz(func(t *testing.T, list string, adblock bool) {
		r := Reader{Context: Context{Adblock: adblock}}
		for line := range bytes.SplitSeq([]byte(list), []byte("\n")) {
			before := r.Context
			names, reading := r.AppendDomains(nil, line)
			if (len(names) > 0) != (reading.Verdict == Keys) && reading.Verdict != Malformed || reading.Verdict == Keys && reading.Syntax < 0 {
				t.Fatalf("%q: %q, %+v", line, names, reading)
			}
			if r.Context != before && !before.MayChange(line, Domain) {
				t.Fatalf("%q changes the context unannounced", line)
			}
			for _, name := range names {
				if again, _ := new(Reader).AppendDomains(nil, name); len(again) != 1 || !bytes.Equal(again[0], name) {
					t.Fatalf("%q gives %q, which does not match itself", line, name)
				}
			}
		}
	})
}

// FuzzDigests covers the parser of each syntax of digests.
func FuzzDigests(f *testing.F) {
	addExamples(f, Digest)
	f.Add(signatureStart+"\n0123456789abcdef\n-----END PGP\n0123456789abcdef", false)
	f.Fuzz(func(t *testing.T, list string, inRange bool) {
		var r Reader
		if inRange {
			r.RangePrefix = "0000f"
		}
		for line := range bytes.SplitSeq([]byte(list), []byte("\n")) {
			before := r.Context
			digest, reading := r.Digest(line)
			digits := hex.EncodeToString(digest)
			if reading.Syntax == Range {
				digits = strings.TrimPrefix(digits, r.RangePrefix)
			}
			if (len(digest) >= MinDigest) != (reading.Verdict == Keys) || !bytes.Contains(bytes.ToLower(line), []byte(digits)) {
				t.Fatalf("%q: %x, %+v", line, digest, reading)
			}
			if r.Context != before && !before.MayChange(line, Digest) {
				t.Fatalf("%q changes the context unannounced", line)
			}
		}
	})
}
