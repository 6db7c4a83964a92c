package ribbon_test

import (
	"fmt"
	"log"

	"github.com/blocked/blocked/ribbon"
)

func Example() {
	b, err := ribbon.NewBuilder(1e-6)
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
