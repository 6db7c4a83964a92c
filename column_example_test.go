package blocked_test

import (
	"fmt"
	"log"

	"github.com/blocked/blocked"
)

// A hash join's runtime filter: the build side's keys drop most rows of the probe side before they reach the hash table.
func ExampleColumn() {
	customers := blocked.BinaryColumn([]byte("adagracelinus"), []int32{0, 3, 8, 13})
	filter, err := blocked.New(uint64(customers.Len()), 0.01)
	if err != nil {
		log.Fatal(err)
	}
	filter.AddColumn(customers)

	// One batch of the probe side: the customer of each order. An engine reuses found and selection for the next batch.
	data, offsets := []byte("kengraceadarobbarbaragrace"), []int32{0, 3, 8, 11, 14, 21, 26}
	orders := blocked.BinaryColumn(data, offsets)
	found, selection := make([]bool, orders.Len()), make([]uint32, 0, orders.Len())
	filter.ContainsColumn(orders, found)
	selection = blocked.AppendSelection(selection[:0], found)

	// No row with a match is dropped. The join still compares the keys, since a few rows without one get through.
	for _, row := range selection {
		fmt.Printf("order %d: %s\n", row, data[offsets[row]:offsets[row+1]])
	}
	fmt.Printf("as a bitmap: %08b\n", blocked.AppendBitmap(nil, found))
	// Output:
	// order 1: grace
	// order 2: ada
	// order 5: grace
	// as a bitmap: [00100110]
}
