package fuse_test

import (
	"fmt"
	"log"

	"github.com/blocked/blocked/fuse"
)

func Example() {
	b, err := fuse.NewBuilder(0.0039)
	if err != nil {
		log.Fatal(err)
	}
	b.AddStringBatch([]string{"123456", "password", "qwerty", "password"})
	breached, err := b.Finish()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(breached.Stats().Count, breached.ContainsString("qwerty"), breached.ContainsString("x7#kq!vz"))
	// Output: 3 true false
}
