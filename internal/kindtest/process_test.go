package kindtest

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/blocked/blocked/internal/container"
	"github.com/blocked/blocked/internal/testkit"
)

// The tests named TestProcess… run a copy of themselves that can be killed or limited. Under qemu, that copy cannot start.

const childArgument = "BLOCKED_TEST_CHILD"

// child prepares a process that runs only the test t, and finds argument in its environment.
func child(t *testing.T, argument string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), testkit.Must(os.Executable()), "-test.run=^"+t.Name()+"$", "-test.v")
	cmd.Env = append(os.Environ(), childArgument+"="+argument)
	return cmd
}

// stalling writes some bytes, says so, and waits to be killed.
type stalling []byte

func (s stalling) WriteTo(w io.Writer) (int64, error) {
	testkit.Must(w.Write(s))
	fmt.Println("ready")
	time.Sleep(time.Minute)
	return 0, io.ErrNoProgress
}

// killWhenReady kills a process so long after it has printed "ready".
func killWhenReady(t *testing.T, cmd *exec.Cmd, delay time.Duration) {
	lines := bufio.NewScanner(testkit.Must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines.Text() != "ready" {
		if !lines.Scan() {
			t.Fatal("the writer ended early")
		}
	}
	time.Sleep(delay)
	if err := cmd.Process.Kill(); err != nil || cmd.Wait() == nil {
		t.Fatalf("the writer was not killed: %v", err)
	}
}

func TestProcessKilledAfterSoManyBytes(t *testing.T) {
	old, next := kinds[1].golden(), kinds[0].golden()
	if path := os.Getenv(childArgument); path != "" {
		n := testkit.Must(strconv.Atoi(filepath.Base(path)))
		t.Fatal(container.WriteFile(path, stalling(next[:n])))
	}
	for _, n := range []int{0, 1, 127, 128, 129, len(next) / 2, len(next) - 8, len(next) - 1, len(next)} {
		path := filepath.Join(t.TempDir(), strconv.Itoa(n))
		if err := os.WriteFile(path, old, 0o644); err != nil {
			t.Fatal(err)
		}
		killWhenReady(t, child(t, path), 0)
		if !bytes.Equal(testkit.Must(os.ReadFile(path)), old) {
			t.Errorf("killed after %d bytes: the old file changed", n)
		}
	}
}

// The moments differ from run to run, but every one must leave a whole file.
func TestProcessKilledAtAnyMoment(t *testing.T) {
	eachType(t, func(t *testing.T, k kind) {
		filters := [2]filter{testkit.Must(k.build(400, 0.01, goldenKeys)), testkit.Must(k.build(200_000, 0.01, goldenKeys[:300]))}
		if path := os.Getenv(childArgument); path != "" {
			fmt.Println("ready")
			for i := range 100_000 {
				if err := filters[1-i%2].WriteFile(path); err != nil {
					t.Fatal(err)
				}
			}
		}
		path := filepath.Join(t.TempDir(), "f")
		if err := filters[0].WriteFile(path); err != nil {
			t.Fatal(err)
		}
		for i := range testkit.Scaled(20) {
			killWhenReady(t, child(t, path), time.Duration(1+i)*377*time.Microsecond)
			left := testkit.Must(os.ReadFile(path))
			if !bytes.Equal(left, testkit.Must(filters[0].MarshalBinary())) && !bytes.Equal(left, testkit.Must(filters[1].MarshalBinary())) {
				t.Fatalf("kill %d left %d bytes that are neither filter", i, len(left))
			}
		}
	})
}
