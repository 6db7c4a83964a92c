package mem

import (
	"math"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// machineLimit is the most memory that this process could ever touch. Linux
// grants mappings past it, and then kills the process that fills them.
func machineLimit() uint64 {
	limit := uint64(math.MaxUint64)
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) == nil {
		limit = (uint64(info.Totalram) + uint64(info.Totalswap)) * uint64(info.Unit) //nolint:unconvert // 32 bits wide on some targets
	}
	membership, _ := os.ReadFile("/proc/self/cgroup") // without it there is no limit to find
	return min(limit, cgroupLimit("/sys/fs/cgroup", string(membership)))
}

// cgroupLimit returns the lowest memory limit on the process's control group and its ancestors.
func cgroupLimit(mount, membership string) uint64 {
	limit := uint64(math.MaxUint64)
	for line := range strings.Lines(membership) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) != 3 {
			continue
		}
		file, known := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[fields[1]]
		for dir := path.Join("/", fields[2]); known; dir, known = path.Dir(dir), dir != "/" {
			text, _ := os.ReadFile(path.Join(mount, fields[1], dir, file))
			if n, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
				limit = min(limit, n)
			}
		}
	}
	return limit
}

// Spare returns how much of a file the page cache could hold without pushing out what programs use.
func Spare() uint64 {
	spare := machineLimit() / 4 * 3
	info, _ := os.ReadFile("/proc/meminfo")
	if _, rest, ok := strings.Cut(string(info), "MemAvailable:"); ok {
		number, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
		if kib, err := strconv.ParseUint(number, 10, 64); err == nil {
			spare = min(spare, kib<<10)
		}
	}
	return spare
}
