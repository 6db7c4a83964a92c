package main

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/keylist"
)

// invoke runs the command in this process, and requires the given exit status.
func invoke(t *testing.T, status int, stdin string, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errOut strings.Builder
	if got := run(args, strings.NewReader(stdin), &out, &errOut); got != status {
		t.Fatalf("%q: exit status %d, want %d: %s", args, got, status, &errOut)
	}
	return out.String(), errOut.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

func TestBuildSizes(t *testing.T) {
	t.Chdir(t.TempDir())
	for flags, want := range map[string]string{
		"":                              "4 keys (3 distinct), 2 empty lines skipped, capacity 3, rate 0.0001",
		"--ignore-case":                 "(2 distinct)",
		"--capacity 3":                  "capacity 3,",
		"--capacity 100 --fp-rate 0.01": "capacity 100, rate 0.01",
	} {
		_, summary := invoke(t, exitOK, "a\r\n\nA\n\r\na\nb", strings.Fields("build -o f "+flags)...)
		wantText(t, summary, want, "kernel "+blocked.Kernel())
	}
}

func TestCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("keys", []byte("a\nb"), 0o600))
	invoke(t, exitOK, "", "build", "keys", "-o", "f", "--ignore-case")
	for _, c := range []struct {
		args, stdin, want string
		status            int
	}{
		{"", "A\r\nx\n\nb", "A\r\nb\n", exitOK},
		{"keys -", "B\n", "a\nb\nB\n", exitOK},
		{"", "x\n", "", exitNoMatch},
		{"-v", "a\nx\n\n", "x\n", exitOK},
		{"-v", "a\n", "", exitNoMatch},
		{"-c", "a\nx\nb\n", "2\n", exitOK},
		{"-vc", "a\n", "0\n", exitNoMatch},
		{"-qc - missing", "a\n", "", exitOK},
		{"-q", "x\n", "", exitNoMatch},
		{"- missing", "a\n", "a\n", exitError},
	} {
		if got, _ := invoke(t, c.status, c.stdin, strings.Fields("check f "+c.args)...); got != c.want {
			t.Errorf("check %s on %q printed %q, want %q", c.args, c.stdin, got, c.want)
		}
	}
}

func TestErrorsLeaveFilesAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	const keys = "a\nb\nc\n"
	must(t, os.WriteFile("keys", []byte(keys), 0o600))
	for _, c := range []struct{ args, stdin, want string }{
		{"build keys", "", "-o OUT"},
		{"build -o f", "\n\n", "no keys"},
		{"build -o f keys --capacity 2", "", "more than --capacity 2"},
		{"build -o f keys --capacity 0", "", "more than --capacity 0"},
		{"build -o f keys --fp-rate 1", "", "rate"},
		{"build -o f keys missing\x7f", "", `missing\u007f`},
		{"build -o ./keys keys", "", "also an input"},
		{"build -o f", "a\n" + strings.Repeat("x", keylist.MaxLine+1), "standard input:2: line is longer"},
		{"check", "", "no filter"},
		{"check keys", "", "keys"},
		{"info missing", "", "missing"},
		{"unheard-of", "", "unknown command"},
	} {
		_, message := invoke(t, exitError, c.stdin, strings.Fields(c.args)...)
		wantText(t, message, c.want)
	}
	stdin, err := os.Open("keys")
	must(t, err)
	defer stdin.Close()
	if run([]string{"build", "-o", "keys"}, stdin, io.Discard, io.Discard) != exitError {
		t.Error("build accepted its standard input as its output")
	}
	after, err := os.ReadFile("keys")
	must(t, err)
	if files, _ := filepath.Glob("*"); len(files) != 1 || string(after) != keys {
		t.Errorf("left the files %q, with keys holding %q", files, after)
	}
}

func TestInfo(t *testing.T) {
	t.Chdir(t.TempDir())
	metadata := map[string]string{"a\nb": "\x1b[1m\u009b\"é\U000e0001"}
	filter, err := blocked.New(1000, 0.01, blocked.WithMetadata(metadata))
	must(t, err)
	must(t, filter.WriteFile("f"))

	text, _ := invoke(t, exitOK, "", "info", "f")
	wantText(t, text, blocked.Kernel(), `"a\nb" = "\x1b[1m\u009b\"é\U000e0001"`)

	text, _ = invoke(t, exitOK, "", "info", "f", "--json")
	wantText(t, text, `\u001b[1m\u009b`)
	var report infoReport
	must(t, json.Unmarshal([]byte(text), &report))
	if report.Stats != filter.Stats() || report.Kernel != blocked.Kernel() || !maps.Equal(report.Metadata, metadata) {
		t.Errorf("got %+v", report)
	}

	data, err := filter.MarshalBinary()
	must(t, err)
	data[len(data)/2] ^= 1
	must(t, os.WriteFile("damaged", data, 0o600))
	_, message := invoke(t, exitError, "", "info", "damaged")
	wantText(t, message, "checksum")
}

func TestRealLists(t *testing.T) {
	for _, path := range []string{"../../../shared/keys/disposable-email-domains.txt", "/usr/share/dict/american-english-insane"} {
		t.Run(filepath.Base(path), func(t *testing.T) {
			list, err := os.ReadFile(path)
			if errors.Is(err, fs.ErrNotExist) && os.Getenv("CI") != "true" {
				t.Skipf("the key list is not installed: %v", err)
			}
			must(t, err)
			filter := filepath.Join(t.TempDir(), "f")
			invoke(t, exitOK, "", "build", path, "-o", filter)
			if got, _ := invoke(t, exitOK, "", "check", filter, path); got != string(list) {
				t.Errorf("check printed %d of the list's %d bytes", len(got), len(list))
			}
		})
	}
}
