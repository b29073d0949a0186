package registry

import (
	"context"
	"slices"
	"strings"

	"cellarer/sdk/abi"
)

// Find fails, saying why, unless the plugin is there in the target's database,
// or without one in any.
func (r *Registry) Find(ctx context.Context, t Target) error {
	s, err := r.read(ctx)
	if err == nil {
		_, err = s.find(t)
	}
	return err
}

func (s *state) checkDatabase(name string) error {
	if _, ok := s.databases[name]; !ok && name != "" {
		return notFound("database", name, s.databases)
	}
	return nil
}

// installedIn lists the databases that have an install of the plugin; the
// install for all databases is the empty name.
func (s *state) installedIn(plugin string) []string {
	var databases []string
	for t := range s.installs {
		if t.Plugin == plugin {
			databases = append(databases, t.Database)
		}
	}
	slices.Sort(databases)
	return databases
}

// find returns the releases that a choice for the target would apply to.
func (s *state) find(t Target) ([]*release, error) {
	if err := s.checkDatabase(t.Database); err != nil {
		return nil, err
	}
	var found []*release
	if rel := s.release(t); rel != nil {
		found = append(found, rel)
	}
	for _, database := range s.installedIn(t.Plugin) {
		if t.Database == "" && database != "" {
			found = append(found, s.release(Target{t.Plugin, database}))
		}
	}
	if found == nil {
		return nil, s.notInstalled(t)
	}
	return found, nil
}

// locate completes a target without a database, if the plugin is installed for
// just one.
func (s *state) locate(t Target) (Target, error) {
	if databases := s.installedIn(t.Plugin); t.Database == "" && len(databases) == 1 {
		t.Database = databases[0]
	}
	if err := s.checkDatabase(t.Database); err != nil {
		return t, err
	}
	if s.release(t) == nil {
		return t, s.notInstalled(t)
	}
	return t, nil
}

// ownInstall returns the install that was made for exactly this target.
func (s *state) ownInstall(t Target) (*installRow, error) {
	t, err := s.locate(t)
	install, ok := s.installs[t]
	switch {
	case err != nil:
		return nil, err
	case ok:
		return install, nil
	case s.release(t) == s.builtin:
		return nil, abi.Errorf(abi.CodeInvalid, "the plugin `%s` is part of the program", t.Plugin).WithHint("it can be disabled, whole or tool by tool")
	}
	return nil, abi.Errorf(abi.CodeInvalid, "the plugin `%s` is installed for all databases, not for `%s` alone", t.Plugin, t.Database).
		WithHint("leave out --db, or disable it for this database")
}

func (s *state) notInstalled(t Target) error {
	if databases := s.installedIn(t.Plugin); len(databases) > 0 {
		return abi.Errorf(abi.CodeNotFound, "the plugin `%s` is not installed for %s", t.Plugin, t.Where()).
			WithHint("name one of its databases with --db: %s", strings.Join(databases, ", "))
	}
	names := map[string]bool{s.builtin.Manifest.Name: true}
	for _, rel := range append(s.pluginsIn(t.Database), s.builtin) {
		if slices.ContainsFunc(rel.Manifest.Tools, func(tool abi.Tool) bool { return tool.Name == t.Plugin }) {
			return abi.Errorf(abi.CodeNotFound, "no plugin `%s`", t.Plugin).WithHint("that is a tool of the plugin `%s`", rel.Manifest.Name)
		}
	}
	for installed := range s.installs {
		names[installed.Plugin] = true
	}
	return notFound("plugin", t.Plugin, names)
}
