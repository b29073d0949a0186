package admin

import (
	"maps"
	"net/url"
	"slices"

	"cellarer/host/pluginlog"
	"cellarer/host/registry"
	"cellarer/host/web/page"
	"cellarer/sdk/abi"
)

func (v *visit) plugins() error {
	plugins, err := v.Registry.List(v.Context(), v.database)
	if err != nil {
		return err
	}
	return v.show("plugins", "plugins.html", v.T("Plugins"), nil, plugins)
}

// namedPlugin returns the plugin of the page's address. The registry's own
// refusal would name the plugins of other databases.
func (v *visit) namedPlugin() (registry.Plugin, error) {
	plugins, err := v.Registry.List(v.Context(), v.database)
	if err != nil {
		return registry.Plugin{}, err
	}
	if !slices.ContainsFunc(plugins, func(p registry.Plugin) bool {
		return p.Plugin == v.Var("plugin") && (p.Database == "" || p.Database == v.database)
	}) {
		return registry.Plugin{}, page.ErrNotFound
	}
	return v.Registry.Inspect(v.Context(), v.target())
}

func (v *visit) target() registry.Target {
	return registry.Target{Plugin: v.Var("plugin"), Database: v.database}
}

// mayConfigure reports whether the visitor may see and set a plugin's settings
// and secrets. Those of one for all databases could steer Administrator's credentials.
func (v *visit) mayConfigure(plugin registry.Plugin) bool {
	return v.isAdministrator() || plugin.Database == v.database
}

// capabilityWords say what a person agrees to.
var capabilityWords = map[abi.Capability]string{
	abi.DataRead:    page.Text("Read data, within the caller's rights"),
	abi.DataWrite:   page.Text("Create, change and delete data, within the caller's rights"),
	abi.ModelRead:   page.Text("Read the model, for admins"),
	abi.ModelWrite:  page.Text("Change the model and the rights, for admins"),
	abi.InsightRead: page.Text("Read usage figures, for admins"),
	abi.DocsRead:    page.Text("Read the documentation"),
	abi.HTTP:        page.Text("Send requests, and so whatever it reads, to these hosts"),
	abi.Secrets:     page.Text("Have the server send these secrets"),
	abi.KV:          page.Text("Keep values between calls, shared by all callers of a database"),
}

type capability struct {
	Name  abi.Capability
	Words string
	Items []string
	// New marks one that goes beyond what the version before could do.
	New bool
}

func capabilitiesOf(held, added abi.Capabilities) (list []capability) {
	for _, name := range slices.Sorted(maps.Keys(held)) {
		list = append(list, capability{name, capabilityWords[name], held[name], added.Has(name)})
	}
	return list
}

type secret struct {
	Name string
	// Hosts is empty unless it is set. Own says that it is set here, and not for all databases.
	Hosts []string
	Own   bool
}

type pluginPage struct {
	registry.Plugin

	Path, Tab    string
	Capabilities []capability
	// Own says that it was installed here, and so is rolled back and removed here.
	Own, Configurable bool
	Secrets           []secret
	Log               []pluginlog.Line
	Pager             pager
}

func (v *visit) plugin(plugin registry.Plugin) (err error) {
	data := pluginPage{
		Plugin: plugin, Path: v.Link(v.path("plugins", plugin.Plugin)), Tab: v.Query("tab"), Capabilities: capabilitiesOf(plugin.Manifest.Capabilities, nil),
		Own: !plugin.Builtin && plugin.Database == v.database, Configurable: v.mayConfigure(plugin),
	}
	form := url.Values{}
	if data.Configurable {
		for name, value := range plugin.Settings {
			form.Set(settingField+name, value)
		}
		if data.Secrets, err = v.secrets(plugin); err != nil {
			return err
		}
	}
	if data.Tab == "log" {
		lines, err := v.PluginLog.Read(v.Context(), pluginlog.Query{Plugin: plugin.Plugin, Database: v.database})
		if err != nil {
			return err
		}
		slices.Reverse(lines)
		data.Log, data.Pager = cut(v, lines)
	}
	return v.show("plugins", "plugin.html", plugin.Plugin, form, data)
}

func (v *visit) secrets(plugin registry.Plugin) (secrets []secret, _ error) {
	entries, err := v.Vault.List(v.Context())
	for _, name := range plugin.Manifest.Capabilities[abi.Secrets] {
		s := secret{Name: name}
		for _, entry := range entries { // a database's own comes last
			if entry.Name == name && entry.Serves(plugin.Plugin, v.database) {
				s.Hosts, s.Own = entry.Hosts, entry.Database == v.database
			}
		}
		secrets = append(secrets, s)
	}
	return secrets, err
}
