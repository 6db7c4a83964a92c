// Command user is a new user's first program: it saves and maps a filter, and opens Pebble with the adapter.
package main

import (
	"fmt"
	"log"

	"github.com/cockroachdb/pebble/v2"

	"github.com/blocked/blocked"
	adapter "github.com/blocked/blocked/adapters/pebble"
)

func main() {
	keys := []string{"alice", "bob", "carol"}
	f, err := blocked.New(1000, 0.001)
	check(err)
	f.AddStringBatch(keys)
	check(f.WriteFile("users.blk"))
	m, err := blocked.Open("users.blk")
	check(err)
	found := m.ContainsStringBatch(append(keys, "mallory"), make([]bool, 4))
	check(m.Close())

	opts := new(pebble.Options)
	check(adapter.Configure(opts, 10))
	db, err := pebble.Open("db", opts)
	check(err)
	check(db.Set([]byte("alice"), []byte("admin"), nil))
	check(db.Flush())
	value, closer, err := db.Get([]byte("alice"))
	check(err)
	if found != len(keys) || string(value) != "admin" {
		log.Fatalf("found %d keys, and the value %q", found, value)
	}
	check(closer.Close())
	check(db.Close())
	fmt.Println("the library and the adapter work, with the kernel", blocked.Kernel())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
