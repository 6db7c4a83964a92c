// Package cpu decides whether the assembly kernels are used.
package cpu

import "os"

// UseSIMD says whether new filters take the assembly kernel. Only tests and benchmarks change it.
var UseSIMD = HasSIMD() && os.Getenv("BLOCKED_KERNEL") != "generic"
