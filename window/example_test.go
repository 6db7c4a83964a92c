package window_test

import (
	"fmt"
	"log"
	"time"

	"github.com/blocked/blocked/window"
)

// An alert is sent again only after a quiet hour.
func Example() {
	now := time.Now() // a real program needs no clock of its own
	sent, err := window.New(10_000, 1e-6, time.Hour, window.WithClock(func() time.Time { return now }))
	if err != nil {
		log.Fatal(err)
	}
	for _, wait := range []time.Duration{0, 59 * time.Minute, 90 * time.Minute} {
		now = now.Add(wait)
		fmt.Println(wait, "repeat:", sent.TestAndAddString("disk full"))
	}
	// Output:
	// 0s repeat: false
	// 59m0s repeat: true
	// 1h30m0s repeat: false
}
