package cuckoo_test

import (
	"fmt"
	"log"

	"github.com/blocked/blocked/cuckoo"
)

func Example() {
	cached, err := cuckoo.New(10_000, 0.002)
	if err != nil {
		log.Fatal(err)
	}
	if err := cached.TryAddString("/index.html"); err != nil {
		log.Fatal(err) // blocked.ErrFull
	}
	fmt.Println(cached.ContainsString("/index.html"))
	cached.RemoveString("/index.html")
	fmt.Println(cached.ContainsString("/index.html"))
	// Output:
	// true
	// false
}
