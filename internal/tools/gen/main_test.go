package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/blocked/blocked/internal/testkit"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	for path, want := range testkit.Must(generate()) {
		if !bytes.Equal(testkit.Must(os.ReadFile(filepath.Join("..", "..", "..", path))), want) {
			t.Errorf("%s is out of date; run: go generate ./internal/tools/gen", path)
		}
	}
}
