package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/uptrace/bun"
	"github.com/yosida95/uritemplate/v3"

	"cellarer/host/sandbox"
	"cellarer/host/signing"
	"cellarer/host/store"
	"cellarer/host/toolschema"
)

// release is a Release with what it takes to call it.
type release struct {
	Release

	// module is set before the release is first served.
	module *sandbox.Module
	// schemas and templates are in the order of the manifest's tools and resources.
	schemas   []func() (*toolschema.Schema, error)
	templates []func() (*uritemplate.Template, error)
}

func newRelease(row Release) *release {
	rel := &release{Release: row}
	for _, tool := range row.Manifest.Tools {
		rel.schemas = append(rel.schemas, sync.OnceValues(func() (*toolschema.Schema, error) { return toolschema.Compile(tool.Input) }))
	}
	for _, resource := range row.Manifest.Resources {
		rel.templates = append(rel.templates, sync.OnceValues(func() (*uritemplate.Template, error) { return uritemplate.New(resource.URITemplate) }))
	}
	return rel
}

type optionKey struct {
	Target

	kind optionKind
	name string
}

// state is all that the catalog says about plugins at one moment.
type state struct {
	builtin   *release
	databases map[string]store.Database
	installs  map[Target]*installRow
	// releases holds the current release of each install, by digest.
	releases map[string]*release
	options  map[optionKey]string
	trust    signing.Policy
}

// readState reuses the known releases, which never change.
func readState(ctx context.Context, db bun.IDB, builtin *release, known map[string]*release) (*state, error) {
	var (
		databases []store.Database
		installs  []*installRow
		options   []optionRow
	)
	for _, rows := range []any{&databases, &installs, &options} {
		if err := db.NewSelect().Model(rows).Scan(ctx); err != nil {
			return nil, fmt.Errorf("reading the installed plugins: %w", err)
		}
	}
	trust, err := signing.ReadPolicy(ctx, db)
	if err != nil {
		return nil, err
	}
	s := &state{
		builtin: builtin, trust: trust, databases: map[string]store.Database{},
		installs: map[Target]*installRow{}, releases: map[string]*release{}, options: map[optionKey]string{},
	}
	for _, database := range databases {
		s.databases[database.Name] = database
	}
	for _, option := range options {
		s.options[optionKey{option.Target, option.Kind, option.Name}] = option.Value
	}
	var unknown []string
	for _, install := range installs {
		s.installs[install.Target] = install
		if s.releases[install.current()] = known[install.current()]; known[install.current()] == nil {
			unknown = append(unknown, install.current())
		}
	}
	rows, err := readReleases(ctx, db, unknown)
	for _, row := range rows {
		s.releases[row.Digest] = newRelease(row)
	}
	return s, err
}

func readReleases(ctx context.Context, db bun.IDB, digests []string) ([]Release, error) {
	if len(digests) == 0 {
		return nil, nil
	}
	var rows []Release
	if err := db.NewSelect().Model(&rows).Where("digest IN (?)", bun.List(digests)).Scan(ctx); err != nil {
		return nil, fmt.Errorf("reading the installed plugins: %w", err)
	}
	for i := range rows {
		row := &rows[i]
		if err := json.Unmarshal(row.ManifestJSON, &row.Manifest); err != nil {
			return nil, fmt.Errorf("reading the manifest of %s: %w", row.FileName, err)
		}
		row.ManifestJSON = nil
	}
	return rows, nil
}

// install returns the install that holds for a target: a database's own, or
// else the one for all databases.
func (s *state) install(t Target) *installRow {
	if install, ok := s.installs[t]; ok {
		return install
	}
	return s.installs[t.everywhere()]
}

// release returns what a target runs, or nil.
func (s *state) release(t Target) *release {
	if t.Plugin == s.builtin.Manifest.Name {
		return s.builtin
	}
	if install := s.install(t); install != nil {
		return s.releases[install.current()]
	}
	return nil
}

// pluginsIn returns the installed plugins that hold in a database, by name.
func (s *state) pluginsIn(database string) []*release {
	byName := map[string]*release{}
	for t := range s.installs {
		if t.Database == "" || t.Database == database {
			byName[t.Plugin] = s.release(Target{t.Plugin, database})
		}
	}
	releases := make([]*release, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		releases = append(releases, byName[name])
	}
	return releases
}

// option returns a database's own choice, or else the one for all databases.
func (s *state) option(t Target, kind optionKind, name string) string {
	if value, ok := s.options[optionKey{t, kind, name}]; ok {
		return value
	}
	return s.options[optionKey{t.everywhere(), kind, name}]
}

// enabled reports on a tool, or on the plugin if tool is empty.
func (s *state) enabled(t Target, tool string) bool {
	return s.option(t, optionSwitch, tool) != switchOff
}

// trusted reports whether the server's policy lets the release run.
func (s *state) trusted(rel *release) bool {
	return rel == s.builtin || s.trust.Admits(rel.Signer)
}

// settings returns the values of a release's settings, and the required ones
// that have none.
func (s *state) settings(t Target, rel *release) (values map[string]string, unset []string) {
	values = map[string]string{}
	for _, setting := range rel.Manifest.Settings {
		value := s.option(t, optionSetting, setting.Name)
		if value == "" {
			value = setting.Default
		}
		if values[setting.Name] = value; value == "" && setting.Required {
			unset = append(unset, setting.Name)
		}
	}
	return values, unset
}
