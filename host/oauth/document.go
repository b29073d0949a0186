package oauth

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	documentTimeout  = 5 * time.Second
	documentLifetime = 5 * time.Minute
	maxDocuments     = 256
)

// document is a client ID metadata document: a client's ID is a URL that serves its metadata.
type document struct {
	clientMetadata

	// AuthMethods are those that the client can do with, beside the one that it prefers.
	AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
}

type fetched struct {
	client Client
	at     time.Time
}

func (s *Server) documentedClient(ctx context.Context, id string) (Client, error) {
	now := s.opts.Now()
	if known, ok := s.documents.Get(id); ok && now.Sub(known.at) < documentLifetime {
		return known.client, nil
	}
	u, ok := parseURL(id)
	dots := func(part string) bool { return part == "." || part == ".." }
	if !ok || u.Hostname() == "" || len(u.Path) < 2 || slices.ContainsFunc(strings.Split(u.Path, "/"), dots) {
		return Client{}, Errorf(InvalidClient, "the address of an app's metadata document must have a path, and no user, fragment or dot segment")
	}
	doc, err := s.fetchDocument(ctx, id)
	if err != nil {
		// The cause could tell which names exist in the server's own network.
		s.opts.Logger.Warn("cannot read a client's metadata document", "url", id, "error", err)
		return Client{}, Errorf(InvalidClient, "the app's metadata document cannot be read; it must be JSON of at most %d KiB at a public https address, without a redirect", maxBodySize>>10)
	}
	if err := doc.check(id); err != nil {
		return Client{}, err
	}
	client := Client{ID: id, Name: doc.Name, Publisher: u.Host, RedirectURIs: doc.RedirectURIs}
	s.documents.Add(id, fetched{client, now})
	return client, nil
}

func (s *Server) fetchDocument(ctx context.Context, address string) (*document, error) {
	response, err := getJSON(ctx, s.fetcher, address)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	doc := &document{}
	if err := readJSON(response.Body, doc); err != nil {
		return nil, err
	}
	return doc, nil
}

func (d *document) check(address string) *Error {
	switch {
	case d.ID != address:
		return Errorf(InvalidClient, "the client_id in the app's metadata document is not the document's own address")
	case d.AuthMethod != "" && d.AuthMethod != authNone && !slices.Contains(d.AuthMethods, authNone):
		return Errorf(InvalidClient, "an app with a metadata document must be able to use the token_endpoint_auth_method none")
	}
	return d.clientMetadata.check()
}

// getJSON fails for any status but 200.
func getJSON(ctx context.Context, client *http.Client, address string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := client.Do(request)
	if err == nil && response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, fmt.Errorf("%s answered with status %d", address, response.StatusCode)
	}
	return response, err
}
