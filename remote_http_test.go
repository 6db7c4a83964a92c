package blocked_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/blocked/blocked"
	"github.com/blocked/blocked/internal/testkit"
)

func TestRemoteOverHTTP(t *testing.T) {
	f, hashes := testkit.Must(blocked.New(2e6, 0.01)), testkit.Hashes(1, 60)
	f.AddHashBatch(hashes[:30])
	saved, want := testkit.Must(f.MarshalBinary()), make([]bool, len(hashes))
	f.ContainsHashBatch(hashes, want)
	for _, fault := range []string{"none", "delay", "failure", "short", "replaced"} {
		t.Run(fault, func(t *testing.T) {
			var requests atomic.Int32
			store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("ETag", `"v1"`)
				if requests.Add(1)%2 == 0 {
					switch fault {
					case "delay":
						time.Sleep(5 * time.Millisecond)
					case "failure":
						w.WriteHeader(http.StatusServiceUnavailable)
						return
					case "short":
						w.WriteHeader(http.StatusPartialContent)
						return
					case "replaced":
						w.Header().Set("ETag", `"v2"`)
					}
				}
				http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(saved))
			}))
			defer store.Close()
			r := testkit.Must(blocked.OpenRemote(httpObject{store.Client(), store.URL, `"v1"`}, int64(len(saved))))
			healthy := fault == "none" || fault == "delay"
			if ok, err := r.ContainsHash(hashes[59]); ok == healthy || (err == nil) != healthy || requests.Load() != 2 {
				t.Errorf("an absent key gives %v, %v after %d requests", ok, err, requests.Load())
			}
			found := make([]bool, len(hashes))
			_, err := r.ContainsHashBatch(hashes, found)
			if (err == nil) != healthy || errors.Is(err, io.EOF) || slices.Contains(found[:30], false) || healthy && !slices.Equal(found, want) {
				t.Errorf("a batch gives %v, %v", found, err)
			}
		})
	}
}
