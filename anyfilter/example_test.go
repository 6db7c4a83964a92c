package anyfilter_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	"github.com/blocked/blocked/anyfilter"
	"github.com/blocked/blocked/reload"
)

// serve answers each request's field q from the latest good file at path, whatever its kind.
func serve(path string, match func(*anyfilter.Filter, string) (bool, error)) (http.HandlerFunc, io.Closer) {
	list, err := reload.Open(path, anyfilter.Open, reload.Config{Poll: time.Minute, OnError: func(err error) { log.Print(err) }})
	if err != nil {
		log.Fatal(err)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		var listed bool
		var refusal error
		err := list.Do(func(f *anyfilter.Filter) { listed, refusal = match(f, r.FormValue("q")) })
		switch {
		case err != nil:
			http.Error(w, "the list is damaged", http.StatusServiceUnavailable)
		case refusal != nil:
			http.Error(w, refusal.Error(), http.StatusBadRequest)
		default:
			fmt.Fprintln(w, listed)
		}
	}, list
}

// A service that checks domains and passwords against lists that the command has built:
//
//	printf '0.0.0.0 ads.example\n' | blocked build -o domains.blk
//	printf '5BAA61E4C9B93F3F0682250B6CF8331B7EE68FD8:3\n' | blocked build -o passwords.blk
func Example() {
	domains, domainList := serve("../testdata/v1/domains.blk", (*anyfilter.Filter).MatchParents)
	defer domainList.Close()
	passwords, passwordList := serve("../testdata/v1/passwords.blk", func(f *anyfilter.Filter, password string) (bool, error) {
		return f.MatchDigest(anyfilter.SHA1, password)
	})
	defer passwordList.Close()

	ask := func(handler http.HandlerFunc, text string) {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", nil)
		r.Form = map[string][]string{"q": {text}}
		handler(w, r)
		fmt.Print(text, ": ", w.Body)
	}
	ask(domains, "img.Ads.example.")
	ask(domains, "news.example")
	ask(domains, "https://ads.example/")
	ask(passwords, "password")
	ask(passwords, "a much better one")
	// Output:
	// img.Ads.example.: true
	// news.example: false
	// https://ads.example/: invalid argument: the text is not a plain domain
	// password: true
	// a much better one: false
}

func ExamplePeek() {
	file, err := os.Open("../testdata/v1/passwords.blk")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	info, err := anyfilter.Peek(file)
	fmt.Println(info.Kind, info.KeyFormat, info.DigestBytes, err)
	// Output: blocked hashes 20 <nil>
}
