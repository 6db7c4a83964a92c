package blocked_test

import (
	"fmt"
	"log"
	"sync"
	"sync/atomic"

	"github.com/blocked/blocked"
)

// However many workers find a link, one is told that it is new. Package durable has a crawler whose seen-set also survives a crash.
func ExampleConcurrent() {
	seen, err := blocked.NewConcurrent(1_000_000, 1e-6)
	if err != nil {
		log.Fatal(err)
	}
	var fetched atomic.Int64
	var workers sync.WaitGroup
	for _, links := range [][]string{{"/a", "/b", "/a"}, {"/b", "/c"}, {"/c", "/a"}} {
		workers.Add(1)
		go func() {
			defer workers.Done()
			old := make([]bool, len(links))
			seen.TestAndAddStringBatch(links, old)
			for i := range links {
				if !old[i] {
					fetched.Add(1)
				}
			}
		}()
	}
	workers.Wait()
	fmt.Println("fetched:", fetched.Load())
	// Output: fetched: 3
}

// A cache that admits an object on its second request, so that objects asked for once evict nothing.
func ExampleFilter_TestAndAddString_cacheAdmission() {
	const capacity = 100_000
	doorkeeper, err := blocked.New(capacity, 0.01)
	if err != nil {
		log.Fatal(err)
	}
	cache, newcomers := map[string]bool{}, 0
	for _, name := range []string{"logo", "report", "logo", "logo"} {
		switch {
		case cache[name]:
			fmt.Println(name, "from the cache")
		case doorkeeper.TestAndAddString(name):
			cache[name] = true
			fmt.Println(name, "fetched and admitted")
		default:
			fmt.Println(name, "fetched")
			newcomers++
			if newcomers == capacity {
				doorkeeper.Clear()
				newcomers = 0
			}
		}
	}
	// Output:
	// logo fetched
	// report fetched
	// logo fetched and admitted
	// logo from the cache
}

// A read path over ten tables reads only those whose filter may have the key.
func ExampleGroup() {
	var filters []blocked.Source
	for table := range 10 {
		f, err := blocked.New(1000, 0.001)
		if err != nil {
			log.Fatal(err)
		}
		for row := range 1000 {
			f.AddString(fmt.Sprint("user", 1000*table+row))
		}
		filters = append(filters, f)
	}
	group, err := blocked.NewGroup(filters...)
	if err != nil {
		log.Fatal(err)
	}

	maybe := make([]bool, group.Len())
	group.ContainsString("user7042", maybe)
	for table := range maybe {
		if maybe[table] {
			fmt.Println("read table", table)
		}
	}
	// Output: read table 7
}

func ExampleTableBuilder() {
	builder, err := blocked.NewTableBuilder(10)
	if err != nil {
		log.Fatal(err)
	}
	builder.Add([]byte("apple"))
	builder.Add([]byte("banana"))
	filter, err := builder.Finish(nil) // store these bytes in the table
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(filter), blocked.TableContains(filter, []byte("apple")), blocked.TableContains(filter, []byte("cherry")))
	// Output: 72 true false
}

func ExampleCanary() {
	f, err := blocked.New(1000, 0.01)
	if err != nil {
		log.Fatal(err)
	}
	for id := range uint64(3000) {
		f.AddUint64(id)
	}
	// To publish these: expvar.Publish("filter", expvar.Func(func() any { return f.Stats() }))
	stats := f.Stats()
	fmt.Println("over capacity:", stats.OverCapacity)
	fmt.Println("misses its rate:", blocked.Canary(f, 100_000).Low > stats.TargetRate)
	// Output:
	// over capacity: true
	// misses its rate: true
}
