package mem

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/blocked/blocked/internal/testkit"
)

// isAdvised reports whether the memory at an address has the advice for huge pages.
func isAdvised(at uintptr) bool {
	inside := false
	for line := range strings.Lines(string(testkit.Must(os.ReadFile("/proc/self/smaps")))) {
		var from, to uintptr
		if n, _ := fmt.Sscanf(line, "%x-%x", &from, &to); n == 2 {
			inside = from <= at && at < to
		} else if inside && strings.HasPrefix(line, "VmFlags:") {
			return strings.Contains(line, " hg")
		}
	}
	return false
}

// An emulator passes no advice on to the system. So this test has the name of those that it skips.
func TestProcessKeepsNoAdviceOnTheHeap(t *testing.T) {
	if _, err := os.Stat("/sys/kernel/mm/transparent_hugepage"); err != nil {
		testkit.Unavailable(t, "this system has no transparent huge pages")
	}
	const size = 16 << 20
	for setting, want := range map[string]bool{"": true, "gctrace=0,disablethp=1": false, "disablethp=1,disablethp=0": true} {
		t.Setenv("GODEBUG", setting)
		owner := NewOwner()
		onHeap, outside := testkit.Must(Alloc(size)), testkit.Must(owner.Alloc(size))
		middle := address(onHeap[size/2:])
		if isAdvised(middle) != want || isAdvised(address(outside[size/2:])) != want || owner.Close() != nil {
			t.Errorf("GODEBUG=%s: want advice to be %v", setting, want)
		}
		runtime.KeepAlive(onHeap)
		for start := time.Now(); isAdvised(middle); runtime.GC() {
			if time.Since(start) > time.Minute {
				t.Fatal("the advice outlives the filter")
			}
		}
	}
}
