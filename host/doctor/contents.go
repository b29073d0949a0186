package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"

	"cellarer/host"
	"cellarer/host/identity"
	"cellarer/host/registry"
	"cellarer/host/store"
	"cellarer/host/vault"
)

// sourcesAtOnce bounds the connections that are taken from a running server's share.
const sourcesAtOnce = 8

func (r *Report) examineDatabases(ctx context.Context, h *host.Host, databases []*store.Database) {
	for some := range slices.Chunk(databases, sourcesAtOnce) {
		reports := make([]Report, len(some))
		var group sync.WaitGroup
		for i, record := range some {
			group.Go(func() { reports[i].examineDatabase(ctx, h, record) })
		}
		group.Wait()
		*r = append(*r, slices.Concat(reports...)...)
		_ = h.Databases.Close() // what is wrong with a source has just been found
	}
}

func (r *Report) examineDatabase(ctx context.Context, h *host.Host, record *store.Database) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	subject, source := "database "+record.Name, store.Redact(record.Location)
	if vault.InClear(record.Location) {
		r.add(Warning, subject, "its password is stored in clear", "give every node the same "+vault.KeyVariable+"; the next start encrypts it")
	}
	if h.CatalogURL != "" && !store.IsPostgres(record.Location) {
		r.add(Warning, subject, "it is a SQLite file, which nodes on other machines cannot share", "with more than one machine, run `cellarer db move "+record.Name+" postgres://...`")
	}
	editor, err := h.Databases.Editor(ctx, h.Identity, identity.Operator, record.Name)
	if err != nil {
		r.AddError(Fault, subject, fmt.Errorf("%s: %w", source, err), "bring the source back, or run `cellarer db detach "+record.Name+"`")
		return
	}
	r.ok(subject, "%s, in %s", english.Plural(len(editor.Model.Types), "entity type", ""), source)
	grants, err := editor.List(ctx, "")
	if err != nil {
		r.AddError(Fault, subject, err, "run `cellarer rights list "+record.Name+"`")
	}
	for _, grant := range grants {
		if grant.Problem != "" {
			r.add(Warning, subject, fmt.Sprintf("the grant on %s to %s gives nothing: %s", grant.Type, grant.To, grant.Problem),
				"take it back with `cellarer revoke`, and grant it anew in today's names")
		}
	}
	for _, misfit := range editor.Model.Misfits {
		r.add(Warning, subject, fmt.Sprintf("the design of %s is set aside: %s", misfit.ID, misfit.Problem),
			"put the table or column back, or change or delete that part with write_model")
	}
}

// examinePlugins looks at each database's plugins, as settings differ between them.
func (r *Report) examinePlugins(ctx context.Context, h *host.Host, databases []*store.Database) {
	installed, err := h.Registry.List(ctx, "")
	if err != nil {
		r.AddError(Fault, "plugins", err, "see `cellarer plugin list`")
		return
	}
	before := len(*r)
	for _, plugin := range installed {
		if plugin.Status == registry.StatusUntrusted {
			r.add(Fault, "plugin "+plugin.Plugin, "it is not served, as it lacks a trusted signature", "install a signed release, or trust its signer with `cellarer plugin trust`")
		}
	}
	for _, record := range databases {
		plugins, err := h.Registry.List(ctx, record.Name)
		if err != nil {
			r.AddError(Fault, "plugins", err, "see `cellarer plugin list --db "+record.Name+"`")
		}
		for _, plugin := range plugins {
			if plugin.Status == registry.StatusEnabled && len(plugin.Unset) > 0 {
				r.add(Warning, "plugin "+plugin.Plugin, fmt.Sprintf("in %s it needs a value for %s", record.Name, strings.Join(plugin.Unset, ", ")),
					fmt.Sprintf("cellarer plugin set %s %s=VALUE --db %s", plugin.Plugin, plugin.Unset[0], record.Name))
			}
		}
	}
	if len(*r) == before {
		r.ok("plugins", "the built-in tools load, and %d more installed", len(installed)-1)
	}
}

func (r *Report) examineCollections(ctx context.Context, h *host.Host) {
	shelf, err := h.Collections.All(ctx)
	if err != nil {
		r.AddError(Fault, "docs", err, "see `cellarer docs list`")
		return
	}
	statuses, err := shelf.Sync(ctx, func(string, int, int) {})
	if err != nil {
		r.AddError(Fault, "docs", err, "see `cellarer docs list`")
	}
	for _, s := range statuses {
		switch subject := "docs " + s.Name; {
		case s.Problem != "":
			r.add(Fault, subject, s.Problem, "let this user read the folder and write to the home, or run `cellarer docs remove "+s.Name+"`")
		case s.Stale != "":
			r.add(Warning, subject, "it has the pages that its folder last had: "+s.Stale, "let this user read the folder, or run `cellarer docs add` on the node that has it")
		case s.Pages == 0:
			r.add(Warning, subject, s.Folder+" holds no page", "check that it is the right folder, and that it is mounted")
		case s.Folder == "":
			r.ok(subject, "%s, in the program", english.Plural(s.Pages, "page", ""))
		default:
			r.ok(subject, "%s, from %s", english.Plural(s.Pages, "page", ""), s.Place())
		}
	}
}
