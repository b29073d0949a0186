package host

import (
	"context"

	"cellarer/host/apps"
	"cellarer/host/audit"
	"cellarer/host/collections"
	"cellarer/host/database"
	"cellarer/host/entities"
	"cellarer/host/gate"
	"cellarer/host/identity"
	"cellarer/host/insight"
	"cellarer/host/kv"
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
	"cellarer/host/usage"
	"cellarer/host/vault"
	"cellarer/plugins"
)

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

func (h *Host) openOAuth(ctx context.Context) (err error) {
	h.Admission = identity.NewAdmission(h.Identity, h.Audit, *h.Limits)
	h.closeLater(h.Admission)
	h.OAuth, err = oauth.Open(ctx, oauth.Options{
		Settings: h.SignIn, Catalog: h.Catalog, Directory: h.Identity, Audit: h.Audit, Network: h.Network, Logger: h.Logger, Now: h.Now,
	})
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

func (h *Host) openScripts(context.Context) error {
	h.Queries = queries.New(h.Entities, h.Usage)
	h.offer(gate.QueryOperations(h.Queries))
	h.Scripts = scripts.New(scripts.Options{Sandbox: h.Sandbox, Operations: h.operations, Usage: h.Usage, Logger: h.Logger})
	h.Entities.RunScriptsWith(h.Scripts.Open)
	return nil
}

func (h *Host) openModelling(context.Context) error {
	h.Modelling = &modelling.Service{
		Databases: h.Databases, Directory: h.Identity, Now: h.Now,
		CheckScript: h.Scripts.Check, WarmScripts: h.Scripts.Warm,
	}
	h.offer(gate.ModelOperations(h.Modelling))
	return nil
}

func (h *Host) openInsight(context.Context) error {
	service := insight.New(h.Databases, h.Usage)
	h.Entities.OnSlowRead(service.NoteSlowRead)
	h.offer(gate.InsightOperations(service))
	return nil
}

func (h *Host) openApps(context.Context) error {
	h.offer(gate.AppOperations(apps.New(h.Databases, h.Now)))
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
