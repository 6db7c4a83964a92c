package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/blocked/blocked"
)

// secretFile is the flag --secret-file.
type secretFile string

func (s *secretFile) addFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(s), "secret-file", "", "hash keys under the secret in `FILE`: 32 hex digits, or 16 bytes")
}

// option returns the secret, or the zero Option if the flag was not given. Its errors never quote the file.
func (s secretFile) option() (blocked.Option, error) {
	if s == "" {
		return blocked.Option{}, nil
	}
	text, err := s.read()
	if err != nil {
		return blocked.Option{}, err
	}
	const size = 16
	if digits := bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))); len(digits) == 2*size {
		if decoded, err := hex.DecodeString(string(digits)); err == nil {
			text = decoded
		}
	}
	if len(text) != size {
		return blocked.Option{}, fmt.Errorf("%s: a secret is 32 hex digits or exactly 16 bytes; make one with: openssl rand -hex 16", s)
	}
	return blocked.WithSecret([size]byte(text)), nil
}

// read returns the start of the file. A pipe may keep it waiting, until a signal to stop.
func (s secretFile) read() ([]byte, error) {
	ctx, stop := untilSignal(context.Background())
	defer stop()
	var text []byte
	done := make(chan error, 1)
	go func() {
		file, err := os.Open(string(s))
		if err == nil {
			text, err = io.ReadAll(io.LimitReader(file, 256))
			_ = file.Close()
		}
		done <- err
	}()
	select {
	case err := <-done:
		return text, cmp.Or(ctx.Err(), err)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// refuseAsOutput returns an error if path is the secret's file, under any name.
func (s secretFile) refuseAsOutput(path string) error {
	if secret, err := os.Stat(string(s)); err == nil && isAt(secret, path) {
		return fmt.Errorf("the output %s is also the secret's file", path)
	}
	return nil
}
