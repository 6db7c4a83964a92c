package blocked_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/blocked/blocked"
)

func Example() {
	f, err := blocked.New(1_000_000, 0.01) // a million keys, 1% false positives
	if err != nil {
		log.Fatal(err)
	}
	f.AddString("alice@example.com")

	fmt.Println(f.ContainsString("alice@example.com"))
	fmt.Println(f.ContainsString("bob@example.com"))
	// Output:
	// true
	// false
}

// One program builds and saves a filter; others map it, and probe it in batches.
func ExampleOpen() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "domains.blk")

	f, err := blocked.New(2, 1e-6, blocked.WithIgnoreCase())
	if err != nil {
		panic(err)
	}
	f.AddStringBatch([]string{"ads.example", "tracker.example"})
	if err := f.WriteFile(path); err != nil {
		panic(err)
	}

	m, err := blocked.Open(path)
	if err != nil {
		panic(err)
	}
	defer m.Close()
	found := make([]bool, 3)
	n := m.ContainsStringBatch([]string{"ADS.example", "news.example", "tracker.example"}, found)
	fmt.Println(n, found)
	// Output: 2 [true false true]
}

func ExamplePlanForRate() {
	for blocksPerKey := 1; blocksPerKey <= 2; blocksPerKey++ {
		plan, err := blocked.PlanForRate(1e9, 1e-6, blocked.WithBlocksPerKey(blocksPerKey))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%d: %.1f GB, k = %d\n", blocksPerKey, float64(plan.Bytes())/1e9, plan.K)
	}
	// Output:
	// 1: 4.9 GB, k = 16
	// 2: 3.9 GB, k = 9
}
