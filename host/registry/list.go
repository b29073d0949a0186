package registry

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// Status says whether a plugin is served.
type Status string

// The statuses of a plugin.
const (
	StatusEnabled  Status = "enabled"
	StatusDisabled Status = "disabled"
	// StatusUntrusted lacks the signature that the server demands.
	StatusUntrusted Status = "untrusted"
)

// Plugin is a plugin as one database, or all, have it.
type Plugin struct {
	Target
	*Release

	Version string `json:"version"`
	Builtin bool   `json:"builtin"`
	Status  Status `json:"status"`
	// SignerName is what the signer's key is trusted as; empty if it is not trusted.
	SignerName    string            `json:"signer_name,omitempty"`
	DisabledTools []string          `json:"disabled_tools"`
	Settings      map[string]string `json:"settings"`
	// Unset are the required settings that have no value.
	Unset []string `json:"unset_settings,omitempty"`
	// Earlier are the releases that a rollback goes through, the next one first.
	// Only Inspect fills it in.
	Earlier []Release `json:"earlier,omitempty"`
}

// List returns the plugins that hold in a database, or with no database every
// install. The built-in plugin comes first.
func (r *Registry) List(ctx context.Context, database string) ([]Plugin, error) {
	s, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.checkDatabase(database); err != nil {
		return nil, err
	}
	plugins := []Plugin{s.describe(Target{s.builtin.Manifest.Name, database})}
	for _, t := range slices.SortedFunc(maps.Keys(s.installs), func(a, b Target) int {
		return cmp.Or(cmp.Compare(a.Plugin, b.Plugin), cmp.Compare(a.Database, b.Database))
	}) {
		if here := (Target{t.Plugin, cmp.Or(database, t.Database)}); s.install(here) == s.installs[t] {
			plugins = append(plugins, s.describe(here))
		}
	}
	return plugins, nil
}

// Inspect describes one plugin, with its earlier releases.
func (r *Registry) Inspect(ctx context.Context, t Target) (Plugin, error) {
	s, err := r.read(ctx)
	if err != nil {
		return Plugin{}, err
	}
	if t, err = s.locate(t); err != nil {
		return Plugin{}, err
	}
	plugin := s.describe(t)
	if plugin.Builtin {
		return plugin, nil
	}
	digests := s.install(t).Digests
	rows, err := readReleases(ctx, r.opts.Catalog.DB, digests)
	for _, digest := range slices.Backward(digests[:len(digests)-1]) {
		if i := slices.IndexFunc(rows, func(row Release) bool { return row.Digest == digest }); i >= 0 {
			plugin.Earlier = append(plugin.Earlier, rows[i])
		}
	}
	return plugin, err
}

// describe gives the plugin the target of its install, and the choices of t.
func (s *state) describe(t Target) Plugin {
	rel := s.release(t)
	p := Plugin{
		Target: t.everywhere(), Release: &rel.Release, Version: rel.Manifest.Version, Builtin: rel == s.builtin,
		Status: StatusEnabled, SignerName: s.trust.Keys[rel.Signer], DisabledTools: []string{},
	}
	if install := s.install(t); install != nil {
		p.Target = install.Target
	}
	p.Settings, p.Unset = s.settings(t, rel)
	switch {
	case !s.trusted(rel):
		p.Status = StatusUntrusted
	case !s.enabled(t, ""):
		p.Status = StatusDisabled
	}
	for _, tool := range rel.Manifest.Tools {
		if !s.enabled(t, tool.Name) {
			p.DisabledTools = append(p.DisabledTools, tool.Name)
		}
	}
	return p
}
