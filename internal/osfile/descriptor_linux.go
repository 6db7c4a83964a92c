package osfile

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// describeLink reports whether a link stands for an open file, as /proc/self/fd/1 does, and whether that may be appending.
func describeLink(dir, name string) (descriptor, appending bool) {
	var system unix.Statfs_t
	if unix.Statfs(dir+".", &system) != nil || system.Type != unix.PROC_SUPER_MAGIC {
		return false, false
	}
	info, _ := os.ReadFile(dir + "../fdinfo/" + name) // without it, the scan fails
	_, text, _ := strings.Cut(string(info), "flags:")
	var flags int
	_, err := fmt.Sscanf(text, "%o", &flags)
	return true, err != nil || flags&unix.O_APPEND != 0
}
