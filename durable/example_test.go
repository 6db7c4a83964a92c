package durable_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/blocked/blocked/durable"
)

// A crawler's seen-set. However many workers find a link, one fetches it, and a later run does not fetch it again.
// At the chosen rate, a new link is mistaken for an old one and skipped.
//
// A link counts as seen from its add on, so a crash before its fetch skips it.
// If that matters more than a second fetch, test with Contains first, and add each link once its page is stored.
func Example_crawler() {
	dir, err := os.MkdirTemp("", "crawler")
	if err != nil {
		log.Fatal(err)
	}
	path := filepath.Join(dir, "seen.blk")
	fmt.Println("fetched:", crawl(path, [][]string{{"/a", "/b", "/a"}, {"/b", "/c"}, {"/c", "/a"}}))
	fmt.Println("fetched after a restart:", crawl(path, [][]string{{"/a", "/d"}}))
	if err := os.RemoveAll(dir); err != nil {
		log.Fatal(err)
	}
	// Output:
	// fetched: 3
	// fetched after a restart: 1
}

// crawl has a worker for each page's links, and returns how many links were new.
func crawl(path string, pages [][]string) int64 {
	seen, err := durable.OpenScalable(path, 100_000, 1e-6)
	if err != nil {
		log.Fatal(err)
	}
	var fetched atomic.Int64
	var workers sync.WaitGroup
	for _, links := range pages {
		workers.Add(1)
		go func() {
			defer workers.Done()
			old := make([]bool, len(links))
			if _, err := seen.TryTestAndAddStringBatch(links, old); err != nil {
				log.Fatal(err)
			}
			for i := range links {
				if !old[i] {
					fetched.Add(1)
				}
			}
			if err := seen.Sync(); err != nil { // from here on, not even a power cut loses these links
				log.Fatal(err)
			}
		}()
	}
	workers.Wait()
	if err := seen.Close(); err != nil {
		log.Fatal(err)
	}
	return fetched.Load()
}
