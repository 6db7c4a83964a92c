package bloom_test

import (
	"fmt"
	"log"

	"github.com/blocked/blocked/bloom"
	"github.com/blocked/blocked/classic"
)

// A filter that an old program saved keeps working, beside new ones.
func Example() {
	saved, err := classic.NewWithEstimates(1000, 0.01).AddString("old").MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}

	var stored bloom.BloomFilter
	if err := stored.UnmarshalBinary(saved); err != nil {
		log.Fatal(err)
	}
	fresh := bloom.NewWithEstimates(1000, 0.01).AddString("new")
	fmt.Println(stored.TestString("old"), fresh.TestString("new"), fresh.TestString("old"))
	// Output: true true false
}
