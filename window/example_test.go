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

// A burst far past the first capacity loses no key.
func ExampleGrowing() {
	recent, err := window.NewGrowing(1000, 1e-6, time.Hour, window.WithMaxBytes(64<<20))
	if err != nil {
		log.Fatal(err)
	}
	for id := range uint64(50_000) {
		if err := recent.TryAddUint64(id); err != nil {
			log.Fatal(err) // blocked.ErrFull, at the cap
		}
	}
	fmt.Println(recent.ContainsUint64(0), recent.ContainsUint64(49_999), recent.ContainsUint64(50_000))
	// Output: true true false
}
