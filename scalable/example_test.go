package scalable_test

import (
	"fmt"
	"log"

	"github.com/blocked/blocked/scalable"
)

func Example() {
	seen, err := scalable.New(1000, 1e-6, scalable.WithMaxBytes(1<<30))
	if err != nil {
		log.Fatal(err)
	}
	for id := range uint64(50_000) {
		if err := seen.TryAddUint64(id); err != nil {
			log.Fatal(err) // the cap is reached
		}
	}
	fmt.Println(seen.ContainsUint64(7), seen.ContainsUint64(50_000), seen.Stats().Parts)
	// Output: true false 4
}
