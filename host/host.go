package host

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"cellarer/host/audit"
	"cellarer/host/collections"
	"cellarer/host/database"
	"cellarer/host/entities"
	"cellarer/host/gate"
	"cellarer/host/identity"
	"cellarer/host/modelling"
	"cellarer/host/oauth"
	"cellarer/host/outbound"
	"cellarer/host/pluginlog"
	"cellarer/host/queries"
	"cellarer/host/registry"
	"cellarer/host/sandbox"
	"cellarer/host/scripts"
	"cellarer/host/server"
	"cellarer/host/signing"
	"cellarer/host/store"
	"cellarer/host/telemetry"
	"cellarer/host/usage"
	"cellarer/host/vault"
)

// Options say where a host keeps its state and how it behaves. Only Home is needed.
type Options struct {
	Home string
	// CatalogURL puts the catalog in PostgreSQL instead of in Home.
	CatalogURL string
	// SecretKey encrypts sources' passwords and plugins' secrets, instead of the key file in Home.
	SecretKey string
	// ModuleCache keeps compiled modules, instead of a folder in Home.
	ModuleCache string
	// Limits replaces [identity.DefaultLimits].
	Limits *identity.Limits
	// CallTimeout replaces [server.DefaultCallTimeout].
	CallTimeout time.Duration
	// Network replaces the machine's own for plugins' outgoing HTTP, and for fetching apps' metadata.
	Network outbound.Network
	// SignIn names the OpenID Connect provider and the issuers of JWTs.
	SignIn oauth.Settings
	// Metrics counts calls and responses, if it is set.
	Metrics *telemetry.Metrics
	Traces  telemetry.TraceOptions
	Logger  *slog.Logger
	Now     func() time.Time
}

// Host is a whole Cellarer. Several may share one catalog, in one process or many.
type Host struct {
	Options

	Catalog     *store.Catalog
	Audit       *audit.Log
	Usage       *usage.Log
	Identity    *identity.Directory
	Admission   *identity.Admission
	OAuth       *oauth.Server
	Databases   *database.Set
	Entities    *entities.Service
	Queries     *queries.Service
	Scripts     *scripts.Runner
	Modelling   *modelling.Service
	Collections *collections.Set
	Vault       *vault.Vault
	Allowances  *outbound.Allowances
	Trust       *signing.Trust
	PluginLog   *pluginlog.Log
	Gate        *gate.Gate
	Sandbox     *sandbox.Sandbox
	Registry    *registry.Registry
	Server      *server.Server

	tracer *telemetry.Tracer
	// operations gathers what the parts offer through the gate.
	operations []gate.Operation
	closers    []func() error
}

// Open opens a host, making its home and catalog if they are new. It is quick:
// sources, indexes and modules are opened when they are first used.
func Open(ctx context.Context, opts Options) (*Host, error) {
	if err := opts.complete(); err != nil {
		return nil, err
	}
	h := &Host{Options: opts}
	for _, open := range []func(context.Context) error{
		h.openTelemetry, h.openCatalog, h.openOAuth, h.openData, h.openScripts, h.openModelling, h.openInsight, h.openApps,
		h.openCollections, h.openPluginServices, h.openRegistry, h.openServer,
	} {
		if err := open(ctx); err != nil {
			return nil, errors.Join(err, h.Close())
		}
	}
	return h, nil
}

func (o *Options) complete() (err error) {
	if o.Home, err = filepath.Abs(o.Home); err != nil {
		return err
	}
	o.ModuleCache = cmp.Or(o.ModuleCache, filepath.Join(o.Home, "cache"))
	o.Limits = cmp.Or(o.Limits, &identity.DefaultLimits)
	o.CallTimeout = cmp.Or(o.CallTimeout, server.DefaultCallTimeout)
	o.Logger = cmp.Or(o.Logger, slog.Default())
	if o.Now == nil {
		o.Now = time.Now
	}
	return nil
}

func (h *Host) offer(operations []gate.Operation) {
	for _, operation := range operations {
		h.operations = append(h.operations, h.traced(h.watched(operation)))
	}
}

func (h *Host) closeLater(part io.Closer) { h.closers = append(h.closers, part.Close) }

func (h *Host) stopLater(stop func()) {
	h.closers = append(h.closers, func() error { stop(); return nil })
}

// Close closes the parts, each before those that it stands on.
func (h *Host) Close() (err error) {
	for _, closePart := range slices.Backward(h.closers) {
		err = errors.Join(err, closePart())
	}
	h.closers = nil
	return err
}
