package mem

import (
	"os"
	"strings"
)

// WantsHugePages is false if the program runs with GODEBUG=disablethp=1.
func WantsHugePages() bool {
	wants := true
	for setting := range strings.SplitSeq(os.Getenv("GODEBUG"), ",") {
		if value, ok := strings.CutPrefix(setting, "disablethp="); ok {
			wants = value == "0"
		}
	}
	return wants
}
