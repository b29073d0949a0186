package admin

import (
	"context"
	"embed"
	"html/template"
	"slices"
	"strings"
	"time"

	"cellarer/host/audit"
	"cellarer/host/collections"
	"cellarer/host/database"
	"cellarer/host/gate"
	"cellarer/host/identity"
	"cellarer/host/pluginlog"
	"cellarer/host/registry"
	"cellarer/host/sandbox"
	"cellarer/host/store"
	"cellarer/host/usage"
	"cellarer/host/vault"
	"cellarer/host/web/account"
	"cellarer/host/web/chart"
	"cellarer/host/web/page"
)

//go:embed templates assets messages.toml
var files embed.FS

// Bundle holds the pages' templates and messages.
var Bundle = page.NewBundle("admin", files, template.FuncMap{"join": strings.Join, "has": slices.Contains[[]string]})

// Parts are what the pages work with.
type Parts struct {
	Catalog     *store.Catalog
	Identity    *identity.Directory
	Databases   *database.Set
	Gate        *gate.Gate
	Registry    *registry.Registry
	Vault       *vault.Vault
	PluginLog   *pluginlog.Log
	Collections *collections.Set
	Audit       *audit.Log
	Usage       *usage.Log
	// RemoveMember ends a membership, with the member's grants and shares.
	RemoveMember func(ctx context.Context, by audit.Actor, database, user string) error
	CallTimeout  time.Duration
	Now          func() time.Time
}

// Mount adds the pages to a site.
func Mount(site *page.Site, parts *Parts) {
	site.Add(Bundle, account.Bundle, chart.Bundle)
	server, database := routes{site, parts, "/admin"}, routes{site, parts, "/{database}/admin"}
	server.serverPages()
	server.sharedPages()
	database.databasePages()
	database.sharedPages()
}

type routes struct {
	site   *page.Site
	parts  *Parts
	prefix string
}

func (r routes) get(path string, serve func(*visit) error) {
	r.site.Get(r.prefix+path, r.parts.guard(serve))
}

func (r routes) post(path string, serve func(*visit) error) {
	r.site.Post(r.prefix+path, r.parts.guard(serve))
}

// form adds a page, and what takes its form at the same address.
func (r routes) form(path string, show, save func(*visit) error) {
	r.get(path, show)
	r.post(path, save)
}

// of returns what adapts a handler that needs the thing which its address names.
func of[T any](find func(*visit) (T, error)) func(func(*visit, T) error) func(*visit) error {
	return func(serve func(*visit, T) error) func(*visit) error {
		return func(v *visit) error {
			thing, err := find(v)
			if err != nil {
				return err
			}
			return serve(v, thing)
		}
	}
}

func (r routes) serverPages() {
	r.get("", (*visit).databases)
	r.form("/add-database", (*visit).databaseForm, (*visit).addDatabase)
	r.post("/detach", (*visit).detach)
	r.get("/tokens", (*visit).tokens)
	r.post("/tokens/delete", (*visit).deleteAnyToken)
	r.post("/tokens/disconnect", (*visit).disconnectAnyApp)
	r.post("/audit/keep", (*visit).keepAudit)
}

func (r routes) databasePages() {
	ofMember, ofPolicy := of((*visit).namedMember), of((*visit).editor)
	r.get("", (*visit).overview)
	r.get("/members", (*visit).members)
	r.form("/add-member", (*visit).newMemberForm, (*visit).addMember)
	r.form("/members/{user}", ofMember((*visit).member), ofMember((*visit).saveMember))
	r.post("/members/{user}/remove", ofMember((*visit).removeMember))
	r.post("/members/{user}/view", ofMember((*visit).viewAs))
	r.post("/members/{user}/link", ofMember((*visit).newLink))
	r.post("/members/{user}/token", ofMember((*visit).issueToken))
	r.post("/members/{user}/token/delete", ofMember((*visit).deleteToken))
	r.post("/members/{user}/disconnect", ofMember((*visit).disconnectApp))
	r.get("/groups", (*visit).groups)
	r.form("/add-group", (*visit).groupForm, (*visit).saveGroup)
	r.form("/groups/{group}", (*visit).groupForm, (*visit).saveGroup)
	r.get("/grants", ofPolicy((*visit).grants))
	r.form("/add-grant", ofPolicy((*visit).grantForm), ofPolicy((*visit).saveGrant))
	r.form("/grants/{grant}", ofPolicy((*visit).grantForm), ofPolicy((*visit).saveGrant))
	r.post("/grants/{grant}/revoke", ofPolicy((*visit).revoke))
	r.form("/rights-groups", ofPolicy((*visit).rightsGroups), ofPolicy((*visit).assign))
	r.form("/rules", ofPolicy((*visit).rules), ofPolicy((*visit).setRule))
	r.form("/access", (*visit).access, (*visit).saveAccess)
	r.get("/usage", (*visit).usage)
	r.get("/changes", (*visit).changes)
	r.get("/changes/{change}", (*visit).change)
	r.post("/changes/{change}/undo", (*visit).undo)
}

func (r routes) sharedPages() {
	ofPlugin, ofCollection := of((*visit).namedPlugin), of((*visit).ownCollection)
	r.get("/plugins", (*visit).plugins)
	r.get("/add-plugin", (*visit).installForm)
	r.site.Upload(r.prefix+"/add-plugin", sandbox.MaxModuleBytes+64<<10, r.parts.guard((*visit).install))
	r.get("/plugins/{plugin}", ofPlugin((*visit).plugin))
	r.post("/plugins/{plugin}/switch", ofPlugin((*visit).switchPlugin))
	r.post("/plugins/{plugin}/settings", ofPlugin((*visit).setPlugin))
	r.post("/plugins/{plugin}/secret", ofPlugin((*visit).setSecret))
	r.post("/plugins/{plugin}/rollback", ofPlugin((*visit).rollBackPlugin))
	r.post("/plugins/{plugin}/remove", ofPlugin((*visit).removePlugin))
	r.form("/docs", (*visit).docs, (*visit).addDocs)
	r.post("/docs/{collection}/audience", ofCollection((*visit).setAudience))
	r.post("/docs/{collection}/remove", ofCollection((*visit).removeDocs))
	r.get("/audit", (*visit).audit)
}
