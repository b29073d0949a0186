package registry

import (
	"context"
	"maps"
	"slices"

	"github.com/yosida95/uritemplate/v3"

	"cellarer/host/gate"
	"cellarer/host/identity"
	"cellarer/host/store"
	"cellarer/host/toolschema"
	"cellarer/sdk/abi"
)

// Tool is a tool as one database offers it.
type Tool struct {
	abi.Tool

	Plugin  string
	Builtin bool

	source *source
	schema func() (*toolschema.Schema, error)
}

// View is what a caller may use, each list sorted by name. It is shared by all
// callers who may use the same, and must not be changed.
type View struct {
	Tools     []*Tool
	Resources []abi.Resource
	Prompts   []abi.Prompt

	tools     map[string]*Tool
	resources map[string]resource // by URI or template
	prompts   map[string]prompt
	missing   map[string]identity.Scopes
	// closed are the tools that the caller could use if the database took writes.
	closed []string
}

// source is a plugin as one database has it.
type source struct {
	*release

	settings map[string]string
	unset    []string
}

type resource struct {
	abi.Resource

	source   *source
	template func() (*uritemplate.Template, error)
}

type prompt struct {
	abi.Prompt

	source *source
}

// Tool returns the tool of that name if the caller may use it.
func (v *View) Tool(name string) (*Tool, bool) {
	tool, ok := v.tools[name]
	return tool, ok
}

// Missing returns the scopes that would let the caller use a tool. It is zero
// unless scopes are all that the caller lacks.
func (v *View) Missing(tool string) identity.Scopes { return v.missing[tool] }

// audience holds all that [gate.Permits] asks of a caller.
type audience struct {
	database         string
	scopes           identity.Scopes
	admin, anonymous bool
}

// View returns what the caller may use.
func (r *Registry) View(ctx context.Context, caller *identity.Caller) (*View, error) {
	s, err := r.serving.At(ctx, caller.CatalogVersion, r.refresh)
	if err != nil {
		return nil, err
	}
	key := audience{caller.Database, caller.Scopes, caller.Admin, caller.Anonymous()}
	view, ok := s.views.Load(key)
	if !ok {
		view, _ = s.views.LoadOrStore(key, s.view(caller))
	}
	return view.(*View), nil //nolint:forcetypeassert // the map holds nothing else
}

func (s *state) view(caller *identity.Caller) *View {
	v := &View{tools: map[string]*Tool{}, resources: map[string]resource{}, prompts: map[string]prompt{}, missing: map[string]identity.Scopes{}}
	database, ok := s.databases[caller.Database]
	if !ok {
		return v
	}
	// The built-in plugin comes first, so that the others replace what it offers.
	for _, rel := range append([]*release{s.builtin}, s.pluginsIn(database.Name)...) {
		if t := (Target{rel.Manifest.Name, database.Name}); s.enabled(t, "") && s.trusted(rel) {
			s.offer(v, t, rel)
		}
	}
	v.narrow(caller, &database)
	return v
}

func (s *state) offer(v *View, t Target, rel *release) {
	from := &source{release: rel}
	from.settings, from.unset = s.settings(t, rel)
	for i, tool := range rel.Manifest.Tools {
		if s.enabled(t, tool.Name) {
			v.tools[tool.Name] = &Tool{Tool: tool, Plugin: t.Plugin, Builtin: rel == s.builtin, source: from, schema: rel.schemas[i]}
		}
	}
	for i, offered := range rel.Manifest.Resources {
		v.resources[offered.URI+offered.URITemplate] = resource{offered, from, rel.templates[i]}
	}
	for _, offered := range rel.Manifest.Prompts {
		v.prompts[offered.Name] = prompt{offered, from}
	}
}

// narrow takes out what the caller may not use, and lists the rest.
func (v *View) narrow(caller *identity.Caller, database *store.Database) {
	for _, name := range slices.Sorted(maps.Keys(v.tools)) {
		tool := v.tools[name]
		switch {
		// The design of a source that is attached read-only is in the catalog, and so can be written.
		case !database.TakesWrites() && tool.Capabilities.Has(abi.DataWrite), database.ReadOnly && tool.Capabilities.Has(abi.ModelWrite):
			delete(v.tools, name)
			if missingScopes(*caller, tool.Capabilities) != 0 {
				v.closed = append(v.closed, name)
			}
		case !permitsAll(caller, tool.Capabilities):
			delete(v.tools, name)
			v.missing[name] = missingScopes(*caller, tool.Capabilities)
		default:
			v.Tools = append(v.Tools, tool)
		}
	}
	maps.DeleteFunc(v.resources, func(_ string, r resource) bool { return !permitsAll(caller, r.Capabilities) })
	for _, uri := range slices.Sorted(maps.Keys(v.resources)) {
		v.Resources = append(v.Resources, v.resources[uri].Resource)
	}
	maps.DeleteFunc(v.prompts, func(_ string, p prompt) bool { return !permitsAll(caller, p.Capabilities) })
	for _, name := range slices.Sorted(maps.Keys(v.prompts)) {
		v.Prompts = append(v.Prompts, v.prompts[name].Prompt)
	}
}

// permitsAll treats what needs no capability as reading, since it may still
// tell something that its module or its settings hold.
func permitsAll(caller *identity.Caller, capabilities abi.Capabilities) bool {
	for capability := range capabilities {
		if !gate.Permits(caller, capability) {
			return false
		}
	}
	return len(capabilities) > 0 || gate.Permits(caller, abi.DataRead)
}

// missingScopes returns the fewest scopes that would be enough, or none.
func missingScopes(caller identity.Caller, capabilities abi.Capabilities) identity.Scopes {
	held := caller.Scopes
	for _, more := range []identity.Scopes{identity.ScopeRead, identity.ScopeWrite, identity.ScopeRead | identity.ScopeWrite} {
		if caller.Scopes = held | more; permitsAll(&caller, capabilities) {
			return more
		}
	}
	return 0
}
