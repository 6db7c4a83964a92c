package counting_test

import (
	"fmt"
	"log"

	"github.com/blocked/blocked/counting"
)

func Example() {
	open, err := counting.New(10_000, 0.001)
	if err != nil {
		log.Fatal(err)
	}
	open.AddString("alice")
	open.AddString("alice")
	fmt.Println(open.CountString("alice"))
	fmt.Println(open.RemoveString("alice"), open.RemoveString("alice"), open.RemoveString("alice"))
	// Output:
	// 2
	// true true false
}
