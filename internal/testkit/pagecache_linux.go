package testkit

import (
	"fmt"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Mappings returns the start and the length of each mapping of a file in this process.
func Mappings(path string) (spans [][2]uintptr) {
	for line := range strings.Lines(string(Must(os.ReadFile("/proc/self/maps")))) {
		if strings.HasSuffix(line, " "+path+"\n") {
			var from, to uintptr
			Must(fmt.Sscanf(line, "%x-%x", &from, &to))
			spans = append(spans, [2]uintptr{from, to - from})
		}
	}
	return spans
}

// Evict drops a file from the page cache, as a shortage of memory would, even while this process maps it.
func Evict(path string) {
	for _, span := range Mappings(path) {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, span[0], span[1], unix.MADV_DONTNEED)
	}
	file := Must(os.Open(path))
	defer file.Close()
	_ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED)
}

// CachedPages returns how many of a file's pages are in memory, and how many it has.
func CachedPages(path string) (cached, all int) {
	file := Must(os.Open(path))
	defer file.Close()
	size := int(Must(file.Stat()).Size())
	mapping := Must(unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED))
	defer func() { _ = unix.Munmap(mapping) }()
	present := make([]byte, (size+os.Getpagesize()-1)/os.Getpagesize())
	if _, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(&mapping[0])), uintptr(size), uintptr(unsafe.Pointer(&present[0]))); errno != 0 {
		panic(errno)
	}
	for _, page := range present {
		cached += int(page & 1)
	}
	return cached, len(present)
}
