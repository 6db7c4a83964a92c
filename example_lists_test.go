package blocked_test

import (
	"crypto/sha1"
	"fmt"
	"log"
	"strings"

	"github.com/blocked/blocked"
)

// The command's format "hashes" stores decoded digests. This filter was made with:
//
//	printf '5BAA61E4C9B93F3F0682250B6CF8331B7EE68FD8:3\n' | blocked build -o passwords.blk
func ExampleOpen_passwords() {
	breached, err := blocked.Open("testdata/v1/passwords.blk")
	if err != nil {
		log.Fatal(err)
	}
	defer breached.Close()
	for _, password := range []string{"password", "a much better one"} {
		sum := sha1.Sum([]byte(password))
		fmt.Println(breached.Contains(sum[:]))
	}
	// Output:
	// true
	// false
}

// The command's format "domains" stores names without a final dot, and ignores letter case. This filter was made with:
//
//	printf '0.0.0.0 ads.example\n' | blocked build -o domains.blk
func ExampleOpen_domains() {
	list, err := blocked.Open("testdata/v1/domains.blk")
	if err != nil {
		log.Fatal(err)
	}
	defer list.Close()
	listed := func(name string) bool {
		name = strings.TrimSuffix(name, ".")
		for more := true; more; _, name, more = strings.Cut(name, ".") {
			if list.ContainsString(name) {
				return true
			}
		}
		return false
	}
	fmt.Println(listed("img.Ads.example."), listed("news.example"))
	// Output: true false
}
