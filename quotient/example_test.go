package quotient_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/quotient"
)

func Example() {
	f, err := quotient.New(1000, 0.001)
	if err != nil {
		log.Fatal(err)
	}
	for id := uint64(0); id < 3000; {
		if err := f.TryAddUint64(id); !errors.Is(err, blocked.ErrFull) {
			id++
			continue
		}
		change, err := f.Double()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("room for %d keys, at %.2g\n", change.After.Capacity, change.After.TargetRate)
	}
	fmt.Println(f.RemoveUint64(7), f.ContainsUint64(7))
	// Output:
	// room for 2000 keys, at 0.0018
	// room for 4000 keys, at 0.0036
	// true false
}
