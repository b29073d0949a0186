package server

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cellarer/host/audit"
	"cellarer/host/identity"
	"cellarer/host/oauth"
	"cellarer/host/registry"
	"cellarer/host/store"
	"cellarer/host/telemetry"
)

// DefaultCallTimeout is how long a call may take unless the operator says otherwise.
const DefaultCallTimeout = 30 * time.Second

// Options are the parts that a server works with.
type Options struct {
	Catalog   *store.Catalog
	Admission *identity.Admission
	OAuth     *oauth.Server
	Registry  *registry.Registry
	Audit     *audit.Log
	Logger    *slog.Logger
	Metrics   *telemetry.Metrics
	Tracer    *telemetry.Tracer
	Now       func() time.Time
	// Version is what the server tells clients about itself.
	Version string
	// CallTimeout is [DefaultCallTimeout] if zero.
	CallTimeout time.Duration
}

// Server answers callers on every way in.
type Server struct {
	opts   Options
	sealer *sealer
	// mcp is shared by all callers. It has no tools of its own: see dispatch.
	mcp *mcp.Server
	// mirrors holds a server for each tool that has arguments mirrored in headers.
	mirrors *lru.Cache[*registry.Tool, *mcp.Server]
}

// Open returns a server that is not yet listening.
func Open(ctx context.Context, opts Options) (*Server, error) {
	if err := migrate(ctx, opts.Catalog); err != nil {
		return nil, err
	}
	sealer, err := openSealer(ctx, opts.Catalog, opts.Now)
	if err != nil {
		return nil, err
	}
	opts.CallTimeout = cmp.Or(opts.CallTimeout, DefaultCallTimeout)
	s := &Server{opts: opts, sealer: sealer}
	s.mcp = s.newMCPServer()
	s.mirrors, err = lru.New[*registry.Tool, *mcp.Server](maxMirrors)
	return s, err
}

func migrate(ctx context.Context, catalog *store.Catalog) error {
	return catalog.Migrate(ctx, "server", store.CreateTables((*sealKeyRow)(nil)), createSealKey, createAddress)
}
