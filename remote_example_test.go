package blocked_test

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/blocked/blocked"
)

// httpObject reads one version of an object by range requests.
type httpObject struct {
	client    *http.Client
	url, etag string
}

func (o httpObject) ReadAt(p []byte, offset int64) (int, error) {
	request, err := http.NewRequest(http.MethodGet, o.url, nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+int64(len(p))-1))
	request.Header.Set("If-Match", o.etag) // a replaced object is then an error
	response, err := o.client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusPartialContent {
		return 0, fmt.Errorf("%s: %s", o.url, response.Status)
	}
	return io.ReadFull(response.Body, p)
}

func ExampleOpenRemote() {
	f, err := blocked.New(100_000, 0.001)
	if err != nil {
		log.Fatal(err)
	}
	f.AddString("apple")
	saved, err := f.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"v1"`)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(saved))
	}))
	defer store.Close()

	// A HEAD request or a listing gives a real object's size and ETag.
	remote, err := blocked.OpenRemote(httpObject{store.Client(), store.URL, `"v1"`}, int64(len(saved)))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(remote.ContainsString("apple"))
	fmt.Println(remote.ContainsString("pear"))
	// Output:
	// true <nil>
	// false <nil>
}
