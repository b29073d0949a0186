// Package ocitest runs an OCI registry on loopback, in memory, for tests.
package ocitest

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// Registry has the push and pull of the distribution specification. Like a
// dishonest registry, it serves whatever it holds under a digest as that digest.
type Registry struct {
	// Host is the registry's address.
	Host string

	mu       sync.Mutex
	contents map[string][]byte
	digests  map[string]string // by tag
}

// New starts a registry, which asks for a password unless that is empty.
func New(tb testing.TB, password string) *Registry {
	tb.Helper()
	r := &Registry{contents: map[string][]byte{}, digests: map[string]string{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v2/{name}/blobs/uploads/", func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Location", "/v2/"+request.PathValue("name")+"/blobs/upload")
		w.WriteHeader(http.StatusAccepted)
	})
	routes.HandleFunc("PUT /v2/{name}/{kind}/{reference}", r.put)
	routes.HandleFunc("GET /v2/{name}/{kind}/{reference}", r.get)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, given, _ := request.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		routes.ServeHTTP(w, request)
	}))
	tb.Cleanup(server.Close)
	r.Host = server.Listener.Addr().String()
	return r
}

// Swap puts other bytes under a digest.
func (r *Registry) Swap(sum string, other func(held []byte) []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.contents[sum] = other(r.contents[sum])
}

func (r *Registry) put(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	sum := digest.FromBytes(body).String()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.contents[sum], r.digests[request.PathValue("reference")] = body, sum
	w.Header().Set("Docker-Content-Digest", sum)
	w.WriteHeader(http.StatusCreated)
}

func (r *Registry) get(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	sum := cmp.Or(r.digests[request.PathValue("reference")], request.PathValue("reference"))
	body, ok := r.contents[sum]
	if !ok {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", v1.MediaTypeImageManifest)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.Header().Set("Docker-Content-Digest", sum)
	_, _ = w.Write(body) // the client reports a broken connection
}
