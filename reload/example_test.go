package reload_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/reload"
)

// An HTTP service checks hosts against a list that is replaced while it runs.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	dir, err := os.MkdirTemp("", "list")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "hosts.blk")
	save := func(hosts ...string) {
		f, err := blocked.New(1000, 1e-6)
		check(err)
		f.AddStringBatch(hosts)
		check(f.WriteFile(path))
	}
	save("spam.example")

	list, err := reload.Open(path, blocked.Open, reload.Config{
		Poll:    time.Minute,
		OnError: func(err error) { log.Print(err) },
	})
	check(err)
	defer func() { check(list.Close()) }()

	service := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := "not listed"
		if list.ContainsString(r.FormValue("host")) {
			answer = "probably listed"
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = fmt.Fprintln(w, answer)
	})
	ask := func(host string) {
		response := httptest.NewRecorder()
		service.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/check?host="+host, nil))
		fmt.Print(host, ": ", response.Body)
	}

	ask("spam.example")
	ask("scam.example")
	save("spam.example", "scam.example")
	check(list.Reload()) // or wait for the next poll
	ask("scam.example")
	// Output:
	// spam.example: probably listed
	// scam.example: not listed
	// scam.example: probably listed
}
