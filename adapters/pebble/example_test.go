package blockedpebble_test

import (
	"fmt"
	"log"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	blockedpebble "github.com/blocked/blocked/adapters/pebble"
)

func ExampleConfigure() {
	opts := &pebble.Options{FS: vfs.NewMem()}
	if err := blockedpebble.Configure(opts, 10); err != nil {
		log.Fatal(err)
	}
	db, err := pebble.Open("fruit", opts)
	if err != nil {
		log.Fatal(err)
	}
	for _, key := range []string{"apple", "cherry"} {
		if err := db.Set([]byte(key), []byte("ripe"), pebble.Sync); err != nil {
			log.Fatal(err)
		}
	}
	if err := db.Flush(); err != nil {
		log.Fatal(err)
	}

	_, _, err = db.Get([]byte("banana"))
	fmt.Println(err)
	fmt.Println("reads saved:", db.Metrics().Filter.Hits)

	if err := db.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// pebble: not found
	// reads saved: 1
}
