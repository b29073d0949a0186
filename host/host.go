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
	"cellarer/host/kv"
	"cellarer/host/oauth"
	"cellarer/host/outbound"
	"cellarer/host/pluginlog"
	"cellarer/host/registry"
	"cellarer/host/sandbox"
	"cellarer/host/server"
	"cellarer/host/signing"
	"cellarer/host/store"
	"cellarer/host/telemetry"
	"cellarer/host/usage"
	"cellarer/host/vault"
	"cellarer/plugins"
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
	Databases   *database.Set
	Entities    *entities.Service
	Collections *collections.Set
	Vault       *vault.Vault
	Allowances  *outbound.Allowances
	Trust       *signing.Trust
	PluginLog   *pluginlog.Log
	Gate        *gate.Gate
	Sandbox     *sandbox.Sandbox
	Registry    *registry.Registry
	Server      *server.Server
	oauthParts
	modellingParts
	scriptParts
	appParts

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

func (h *Host) openCatalog(ctx context.Context) (err error) {
	if h.Catalog, err = store.OpenCatalog(ctx, h.Home, h.CatalogURL); err != nil {
		return err
	}
	h.closeLater(h.Catalog)
	if h.Audit, err = audit.Open(ctx, h.Catalog, h.Logger, h.Now); err != nil {
		return err
	}
	h.closeLater(h.Audit)
	if h.Usage, err = usage.Open(ctx, h.Catalog, h.Logger, h.Now); err != nil {
		return err
	}
	h.closeLater(h.Usage)
	h.Identity, err = identity.Open(ctx, h.Catalog, h.Now)
	return err
}

func (h *Host) openData(ctx context.Context) (err error) {
	if h.Vault, err = vault.Open(ctx, h.Catalog, vault.Key{Text: h.SecretKey, Home: h.Home}); err != nil {
		return err
	}
	if h.Databases, err = database.Open(ctx, h.Catalog, h.Vault, h.Home, h.Now); err != nil {
		return err
	}
	h.closeLater(h.Databases)
	h.Entities = entities.New(h.Databases, h.Identity, h.Now)
	h.offer(gate.DataOperations(h.Entities))
	h.Sandbox = sandbox.New(sandbox.Options{CacheDir: h.ModuleCache, JavaScript: plugins.JavaScript, Limits: sandbox.Limits{Time: h.CallTimeout}})
	h.stopLater(h.Sandbox.Close)
	return nil
}

func (h *Host) openCollections(ctx context.Context) (err error) {
	if h.Collections, err = collections.Open(ctx, collections.Options{Catalog: h.Catalog, Home: h.Home, Logger: h.Logger, Now: h.Now}); err != nil {
		return err
	}
	h.stopLater(h.Collections.Close)
	h.offer(gate.DocsOperations(h.Collections))
	return nil
}

func (h *Host) openPluginServices(ctx context.Context) (err error) {
	if h.Trust, err = signing.OpenTrust(ctx, h.Catalog, h.Now); err != nil {
		return err
	}
	if h.Allowances, err = outbound.OpenAllowances(ctx, h.Catalog, h.Now); err != nil {
		return err
	}
	if h.PluginLog, err = pluginlog.Open(ctx, h.Catalog, h.Logger, h.Now); err != nil {
		return err
	}
	h.closeLater(h.PluginLog)
	values, err := kv.Open(ctx, h.Catalog, kv.DefaultQuota, h.Now)
	if err != nil {
		return err
	}
	client := outbound.NewClient(h.Network)
	h.stopLater(client.Close)
	h.offer(gate.HTTPOperations(client, h.Allowances, h.Vault))
	h.offer(gate.KVOperations(values))
	return nil
}

func (h *Host) openRegistry(ctx context.Context) (err error) {
	h.Gate = gate.New(h.operations...)
	h.Registry, err = registry.Open(ctx, registry.Options{
		Catalog: h.Catalog, Sandbox: h.Sandbox, Gate: h.Gate, Vault: h.Vault, Log: h.PluginLog, Builtin: plugins.Builtin,
		Usage: h.Usage, Now: h.Now,
	})
	return err
}

func (h *Host) openServer(ctx context.Context) (err error) {
	h.Server, err = server.Open(ctx, server.Options{
		Catalog: h.Catalog, Admission: h.Admission, OAuth: h.OAuth, Registry: h.Registry, Audit: h.Audit,
		Logger: h.Logger, Metrics: h.Metrics, Tracer: h.tracer, Now: h.Now, Version: Version(), CallTimeout: h.CallTimeout,
	})
	return err
}

func (h *Host) offer(operations []gate.Operation) {
	for _, operation := range operations {
		h.operations = append(h.operations, h.traced(operation))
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
