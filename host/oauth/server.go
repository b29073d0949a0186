package oauth

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/host/outbound"
	"cellarer/host/store"
)

// Settings name the outside parties that the operator trusts to say who someone is.
type Settings struct {
	Provider ProviderSettings
	JWT      JWTSettings
}

// Options are the parts that a server works with.
type Options struct {
	Settings

	Catalog   *store.Catalog
	Directory *identity.Directory
	Audit     *audit.Log
	// Network is the way to clients' metadata documents.
	Network outbound.Network
	Logger  *slog.Logger
	Now     func() time.Time
}

// Server is the authorization server. Its methods take the issuer, which is the
// server's URL as the client of a request knows it.
type Server struct {
	// Provider is nil if the operator has named none.
	Provider *Provider
	// Issuers is nil if the operator trusts none.
	Issuers *Issuers

	opts      Options
	fetcher   *http.Client
	documents *lru.Cache[string, fetched]
}

// Open prepares the table of clients. It reaches no provider or issuer, so that
// one that is down does not keep the server from starting.
func Open(ctx context.Context, opts Options) (_ *Server, err error) {
	s := &Server{opts: opts, fetcher: opts.Network.PublicClient(documentTimeout)}
	if s.Provider, err = newProvider(opts.Provider, opts.Logger, opts.Now); err != nil {
		return nil, err
	}
	if s.Issuers, err = newIssuers(opts.JWT, opts.Logger, opts.Now); err != nil {
		return nil, err
	}
	if s.documents, err = lru.New[string, fetched](maxDocuments); err != nil {
		return nil, err
	}
	return s, opts.Catalog.Migrate(ctx, "oauth", store.CreateTables((*clientRow)(nil)))
}
