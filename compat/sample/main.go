// Command sample is a typical user of the old library. A test builds it with each import path.
package main

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/bits-and-blooms/bloom/v3"
)

type state struct {
	Name string
	Seen *bloom.BloomFilter
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func known(f *bloom.BloomFilter, prefix string) (n int) {
	for i := range 200 {
		if f.TestString(fmt.Sprint(prefix, i)) {
			n++
		}
	}
	return n
}

func main() {
	f := bloom.NewWithEstimates(1000, 1e-6)
	for i := range 200 {
		f.AddString(fmt.Sprint("user", i))
	}
	fmt.Println(f.Cap(), f.K(), known(f, "user"), known(f, "other"), (f.ApproximatedSize()+10)/20)
	fmt.Println(f.TestAndAdd([]byte("x")), f.TestOrAddString("x"), f.Copy().Equal(f), f.Copy().ClearAll().Test([]byte("x")))
	fmt.Println(f.Merge(bloom.New(f.Cap(), f.K()).AddString("y")), f.TestString("y"), f.Merge(bloom.New(64, 1)) != nil)

	var fromJSON, fromGob state
	text, err := json.Marshal(state{"a", f})
	check(err)
	check(json.Unmarshal(text, &fromJSON))
	var stream bytes.Buffer
	check(gob.NewEncoder(&stream).Encode(state{"a", f}))
	check(gob.NewDecoder(&stream).Decode(&fromGob))
	fmt.Println(fromJSON.Seen.Equal(f), fromGob.Seen.Equal(f))

	var stored bloom.BloomFilter
	_, err = stored.ReadFrom(os.Stdin)
	check(err)
	merged := bloom.NewWithEstimates(200, 0.01)
	check(merged.Merge(&stored))
	saved, err := merged.AddString("z").MarshalBinary()
	check(err)
	fmt.Printf("%d %x\n", known(merged, "Key"), saved)
}
